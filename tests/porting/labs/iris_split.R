rm(list=ls())
install.packages("rpart.plot")
library("rpart"); library("rpart.plot")
data("iris")
View(iris)
str(iris)
summary(iris)
dim(iris)
set.seed(1234)
ind = sample(2, nrow(iris), replace=T, prob=c(0.7,0.3))
train.data = iris[ind==1,]
test.data = iris[ind==2,]
myFormula = Species ~ Sepal.Length + Sepal.Width + Petal.Length + Petal.Width
dt = rpart(myFormula, train.data, method='class', minsplit=5)
dt
rpart.plot(dt, type=4, extra=101, main='Iris')
p = predict(dt, test.data[,-5], type='class')
t = table(test.data[,5], p)
t
acc = sum(diag(t))/sum(t)
print(paste('Accuracy for test', acc))
cat("Error rate:", 1-acc, "\n")
prop.table(t, 1)
mean(p != test.data$Species)
test.data[p != test.data$Species, c("Petal.Length", "Species")]
new = data.frame(Sepal.Length=5.1, Sepal.Width=3, Petal.Length=4.9, Petal.Width=1.6)
predict(dt, new)
colMeans(iris[,1:4])
tapply(iris$Petal.Length, iris$Species, mean)
