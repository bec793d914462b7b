# Two files are stacked, mended and parted again.
known <- read.csv("titanic_train.csv")
unknown <- read.csv("titanic_test.csv")
unknown$Survived <- NA
everyone <- rbind(known, unknown)
sapply(everyone, function(column) sum(is.na(column)))

everyone$Embarked[everyone$Embarked == ""] <- "S"
everyone$Deck <- substr(everyone$Cabin, 1, 1)
everyone$Deck[everyone$Deck %in% c("", "T")] <- "X"
everyone$Wed <- grepl("Mrs\\.|Mme\\.", everyone$Name)
everyone$Party <- everyone$SibSp + everyone$Parch
everyone$Young <- 0
everyone$Young[everyone$Age < 16] <- 1
everyone$Fare[is.na(everyone$Fare)] <- median(everyone$Fare, na.rm = TRUE)
ages <- rpart(Age ~ Pclass + Party, data = everyone[!is.na(everyone$Age), ])
everyone$Age[is.na(everyone$Age)] <- predict(ages, everyone[is.na(everyone$Age), ])
labels <- c("Sex", "Deck")
everyone[labels] <- lapply(everyone[labels], factor)
everyone[, c("Name", "Ticket")] <- NULL

known <- everyone[1:891, ]
unknown <- everyone[892:1309, ]
aggregate(Survived ~ Young + Sex, data = known, FUN = mean)
table(known$Deck, known$Survived)
fit <- rpart(Survived ~ Sex + Age + Deck + Wed + Party + Fare, data = known, method = "class")
answer <- data.frame(id = unknown$PassengerId, Survived = predict(fit, unknown, type = "class"))
write.csv(answer, "answer.csv", row.names = FALSE)
