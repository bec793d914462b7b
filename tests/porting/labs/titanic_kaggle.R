# Titanic: getting started
setwd("C:/Users/student/Documents/Kaggle")
train <- read.csv("C:\\Users\\student\\Documents\\Kaggle\\titanic_train.csv", stringsAsFactors = FALSE)
test <- read.csv("https://example.org/course/titanic_test.csv?raw=true")

table(train$Survived)
prop.table(table(train$Sex, train$Survived), 1)
colSums(is.na(train))

train$Child <- 0
train$Child[train$Age < 18] <- 1
aggregate(Survived ~ Child + Sex, data = train, FUN = mean)

# One table for the feature engineering
test$Survived <- NA
train$Child <- NULL
combi <- rbind(train, test)
combi$FamilySize <- combi$SibSp + combi$Parch + 1
combi$Title <- gsub("(.*, )|(\\..*)", "", combi$Name)
combi$Title[combi$Title %in% c("Mme", "Mlle", "Ms")] <- "Miss"
combi$Title[!(combi$Title %in% c("Mr", "Mrs", "Miss", "Master"))] <- "Other"
combi$Title <- factor(combi$Title)
combi$Embarked[combi$Embarked == ""] <- "S"
combi$Fare[is.na(combi$Fare)] <- mean(combi$Fare, na.rm = TRUE)
combi$Pclass <- factor(combi$Pclass, levels = c(1, 2, 3), labels = c("Upper", "Middle", "Lower"))

# A tree fills in the missing ages
Agefit <- rpart(Age ~ Pclass + Sex + SibSp + Parch + Fare + Title,
                data = combi[!is.na(combi$Age),], method = "anova")
combi$Age[is.na(combi$Age)] <- predict(Agefit, combi[is.na(combi$Age),])

train <- combi[1:891,]
test <- combi[892:1309,]
fit <- rpart(Survived ~ Pclass + Sex + Age + Fare + Embarked + Title + FamilySize,
             data = train, method = "class")
Prediction <- predict(fit, test, type = "class")
submit <- data.frame(PassengerId = test$PassengerId, Survived = Prediction)
write.csv(submit, file = "C:/Users/student/Desktop/submission.csv", row.names = FALSE)
