# A missed progression is worse than a false alarm. Three ways to tell a tree so.
library(rpart)

neutral <- rpart(pgstat ~ g2 + gleason + ploidy + age,
   data=stagec, method="class")
table(said = predict(neutral, type = "class"), was = stagec$pgstat) # the misses are top right
summary(neutral)
printcp(neutral)

# First way: charge four times as much for a miss
charges <- matrix(c(0, 1, 4, 0), byrow = TRUE, nrow = 2)
charged <- rpart(pgstat ~ . - pgtime, data = stagec, method = "class", parms = list(loss = charges))
charged$variable.importance
head(predict(charged, type = "matrix"))

# Second way: pretend that progression is the usual outcome
tilted <- rpart(pgstat ~ . - pgtime, data = stagec, method = "class",
                parms = list(split = "information", prior = c(.3,.7)))
print(tilted)
head(predict(tilted, type = "prob"))
head(predict(tilted, type = "vector"))

# Third way: grow small leaves, so that rare groups get their own, and then cut back
bushy <- rpart(factor(pgstat) ~ grade + g2 + age, stagec, control = rpart.control(minsplit = 12, cp = -1))
bushy$frame
bushy$cptable
plotcp(bushy)
trimmed<- prune(bushy, cp=   bushy$cptable[which.min(bushy$cptable[,"xerror"]),"CP"])
trimmed
prune(bushy, cp = 0.03)

plot(charged, main="Misses cost four",
   uniform=TRUE)
text(charged, cex=.7, all=TRUE, use.n=TRUE)

# g2 needs a flow cytometer. Could a clinic without one estimate it?
stand_in <- rpart(g2~ploidy + grade + gleason + eet, data=stagec, method="anova")
summary(residuals(stand_in))
printcp(stand_in)
rsq.rpart(stand_in)
