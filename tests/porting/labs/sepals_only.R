rm(list=ls())
install.packages("rpart.plot")
library("rpart"); library("rpart.plot")
data("iris")
# the petals have wilted, how far do we get without them
dim(iris)
tapply(iris$Sepal.Width, iris$Species, mean)
colMeans(iris[,1:2])
str(iris)
summary(iris)
View(iris)
wilted = Species ~ Sepal.Width + Sepal.Length
set.seed(58)
tray = sample(3, nrow(iris), prob=c(0.4,0.35,0.25), replace=T)
back.tray = iris[tray==3,]
front.trays = iris[tray!=3,]
key = rpart(wilted, front.trays, minsplit=8, method='class')
key
rpart.plot(key, main='A key by sepals', extra=101, type=4)
found = data.frame(Sepal.Width=2.9, Sepal.Length=6.2)
predict(key, found)
named = predict(key, back.tray[,-5], type='class')
back.tray[named != back.tray$Species, c("Sepal.Width", "Species")]
mean(named != back.tray$Species)
t = table(named, back.tray[,5])
t
prop.table(t, 2)
right = sum(diag(t))/sum(t)
cat("Mislabelled:", 1-right, "\n")
print(paste('Share of the back tray named rightly', right))
