# Where did they board? Learn it from one passenger list, and fill in the other.
setwd("D:/coursework/week 9")
checked <- read.csv("D:\\coursework\\week 9\\titanic_train.csv", stringsAsFactors = FALSE)
pending <- read.csv("https://example.org/course/titanic_test.csv?raw=true")

colSums(is.na(pending))
table(checked$Embarked)
prop.table(table(checked$Pclass, checked$Embarked), 1)

# Were the dear tickets sold in one port?
checked$Dear <- 0
checked$Dear[checked$Fare > 50] <- 1
aggregate(Dear ~ Embarked + Sex, data = checked, FUN = mean)
checked$Dear <- NULL

# Both lists need the same levels, so they are recoded together
pending$Survived <- NA
everyone <- rbind(pending, checked)
everyone$Office <- gsub("( [0-9]+$)|([./])", "", everyone$Ticket)
everyone$Office[everyone$Office %in% c("A5", "A4", "AS")] <- "A"
everyone$Office[!(everyone$Office %in% c("A", "PC", "CA", "SCPARIS"))] <- "none"
everyone$Office <- factor(everyone$Office)
everyone$Pclass <- factor(everyone$Pclass, levels = c(3, 2, 1), labels = c("third", "second", "first"))
everyone$Embarked[everyone$Embarked == ""] <- "C"
everyone$Age[is.na(everyone$Age)] <- mean(everyone$Age, na.rm = TRUE)
everyone$Companions <- everyone$Parch + everyone$SibSp

# A fare of nothing is no price, so put a likely one in its place
everyone$Fare[everyone$Fare == 0] <- NA
tariff <- rpart(Fare ~ Pclass + Companions + Office, method = "anova",
                data = everyone[!is.na(everyone$Fare),])
everyone$Fare[is.na(everyone$Fare)] <- predict(tariff, everyone[is.na(everyone$Fare),])

pending <- everyone[1:418,]
checked <- everyone[419:1309,]
boarding <- rpart(Embarked ~ Office + Fare + Pclass + Companions + Age,
                  data = checked, method = "class")
guesses <- data.frame(Ticket = pending$Ticket, Port = predict(boarding, pending, type = "class"))
write.csv(guesses, file = "D:/coursework/to hand in/ports.csv", row.names = FALSE)
