# Stopping distances ----

# We look at cars, and draw with plot() first. 2 * 3 * 4 <b>is</b> $24$.
summary(iris)
fit <- loess(dist ~ speed, cars)  # A smooth curve
# old <- lm(dist ~ speed, cars)

plot(cars$speed, cars$dist)

# A line joins it.
abline(h = 40)
nrow(cars)

# Only R can draw these.
stars(mtcars[1:4, 1:5])
plot(cars$dist)
lines(lowess(cars$dist))
for (k in 1:2) sunflowerplot(iris[, k], iris[, 3])
lattice::xyplot(dist ~ speed, cars)
library(ggplot2)
ggplot(cars, aes(speed, dist)) + geom_density_2d()

par(mfrow = c(1, 2))
hist(cars$speed)

hist(cars$dist)
par(mfrow = c(1, 1))
png("file.png"); stars(mtcars[1:4, 1:5]); dev.off()
table(mtcars$cyl, mtcars$am)
knitr::kable(head(esoph, 2), caption = "<i>")
invisible(head(airquality))
state.x77[1:2, 1:3]
