## Who should be flagged at the first visit? ----
library(MASS)
library(rpart)
attach(birthwt)
cor(lwt, bwt)

Light <- ifelse(bwt < 2800, "light", "usual")
visits <- data.frame(birthwt, Light)
visits$Light <- as.factor(visits$Light)
odds.model <- glm(Light ~ lwt + smoke, data = visits, family = binomial)
summary(odds.model)
p.usual <- predict(odds.model, type = "response")
flag <- rep("usual", nrow(visits))
flag[p.usual < .55] <- "light"
table(Light, flag)

flag.tree <- rpart(Light ~ . - bwt - low, visits)
barplot(flag.tree$variable.importance)
names(which.max(flag.tree$variable.importance))
mean(Light == flag)
mean(Light == predict(flag.tree, type = "class"))

## Grams, judged on a third of the births that neither model saw ----
set.seed(31)
seen <- sample(1:nrow(birthwt), 2 * nrow(birthwt)/3)
unseen <- -seen
grams <- birthwt[unseen, "bwt"]

gram.line <- lm(bwt ~ log(lwt) + smoke + ui, data = birthwt[seen, ])
coef(gram.line)
summary(gram.line)
summary(gram.line)$r.squared
sqrt(mean((bwt[-seen] - predict(gram.line, birthwt[-seen, ]))^2))

gram.tree <- rpart(bwt ~ . - low, birthwt, subset = seen)
gram.tree
guessed <- predict(gram.tree, newdata = birthwt[-seen, ])
mean((grams - guessed)^2)
plot(grams, guessed)
abline(0, 1)
