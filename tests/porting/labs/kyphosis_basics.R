# Classification and regression trees with rpart: a first look
library(rpart)

# grow the tree
fit <- rpart(Kyphosis ~ Age + Number + Start,
   method="class", data=kyphosis)

printcp(fit) # display the results
plotcp(fit) # cross-validation
summary(fit) # every split in detail

plot(fit, uniform=TRUE,
   main="Kyphosis after surgery")
text(fit, use.n=TRUE, all=TRUE, cex=.8)

# other priors, the other impurity, and a loss matrix
fit2 <- rpart(Kyphosis ~ ., data = kyphosis,
              parms = list(prior = c(.65,.35), split = "information"))
fit3 <- rpart(Kyphosis ~ ., data = kyphosis, control = rpart.control(cp = -1, minsplit = 10))
losses <- matrix(c(0, 1, 3, 0), nrow = 2, byrow = TRUE)
fit4 <- rpart(Kyphosis ~ ., data = kyphosis, parms = list(loss = losses))
print(fit2)
fit3$frame
fit3$cptable
fit4$variable.importance

pfit<- prune(fit3, cp=   fit3$cptable[which.min(fit3$cptable[,"xerror"]),"CP"])
pfit
prune(fit3, cp = 0.02)

head(predict(fit, type = "prob"))
head(predict(fit, type = "vector"))
head(predict(fit, type = "matrix"))
table(predict(fit, type = "class"), kyphosis$Kyphosis)

# a regression tree
mileage <- rpart(Mileage~Price + Country + Reliability + Type, method="anova", data=cu.summary)
printcp(mileage)
rsq.rpart(mileage)
summary(residuals(mileage))
