library(data.table)
d <- fread("titanic_train.csv")
fread("titanic_train.csv", select = c("Sex", "Age"), stringsAsFactors = TRUE, data.table = FALSE, nrows = 5)
d <- d[1:60]
d[Age > 30 & Sex == "male"]
d[!is.na(Age), .(Name, twice = Age * 2, .N)]
d[order(Sex, -Age)][1:5, c("Name", "Age")]
d[, mean(Age, na.rm = TRUE)]
d[, Age]
d[.N]
d[!(1:50), 2:3]
wanted <- c("Age", "Fare")
d[, ..wanted]
d[, wanted, with = FALSE]
d[, -c("Name", "Ticket")]
d[, .N, by = Sex]
d[, .(mean(Fare), oldest = max(Age)), .(Pclass, Age > 30)]
d[, sum(Survived), keyby = "Embarked,Sex"]
d[, lapply(.SD, max), by = Sex, .SDcols = wanted]
d[, .SD[1], by = Pclass]
same <- d
other <- copy(d)
d[, family := SibSp + Parch]
names(same)
names(other)
d[is.na(Age), Age := 30]
d[Pclass == 1, `:=`(deck = substr(Cabin, 1, 1), SibSp = 2.5)]
d[, usual := median(Fare, na.rm = TRUE), by = .(Sex, Pclass)]
d[, (wanted) := lapply(.SD, round), .SDcols = wanted]
d[, Sex := as.factor(Sex)][Age < 5, Sex := "child"]
d[, c("Name", "Ticket") := NULL]
mark <- function(table) { table[, seen := TRUE]; nrow(table[table$Age > 20, ]) }
mark(d)
setnames(d, "Fare", "paid")
setorder(d, Embarked, -paid)
setcolorder(d, "paid")
d[, before := shift(paid)]
d$half <- d$paid / 2
merge(d, d[Pclass < 3, .(size = .N), Pclass], by = "Pclass", all.x = TRUE)
rbindlist(list(data.table(a = 1:2), data.table(a = 3, b = "x")), fill = TRUE)
data.table(wanted, 1:2)
melt(d[, .(PassengerId, Age, paid)], id.vars = "PassengerId")
dcast(data.table(a = c("y", "x", "y"), b = c("u", "u", "v"), v = 1:3), a ~ b, value.var = "v")
plain <- as.data.frame(d)
setDT(plain)
class(plain)
uniqueN(as.data.table(mtcars)$cyl)
fwrite(d, "changed.csv")
fwrite(data.frame(v = c(1e5, 1e-4, 0.00012, 1 / 3, 0, NA), w = c("", "a,b", NA)), "numbers.csv")
cbind(d[1:3, .(Age)], wanted, k = 1, 2 * 3)
other[Name %like% "Mrs", fcase(Age < 30, "young", Age < 60, "older", default = "?")]
other[, c("family", "title") := tstrsplit(Name, "[,.] ", keep = 1:2)]
rbind(d[1:2, .(Sex, Age)], data.table(Sex = "other", new = 1), fill = TRUE)
d[, c(.N, lapply(.SD, max)), by = Sex, .SDcols = "paid"]

library(dplyr)
library(plyr)
library(reshape2)
d <- read.csv("titanic_train.csv")[1:60, ]
revalue(d$Sex, c(male = 1, female = 2))
revalue(factor(d$Embarked), c(S = "isles", Q = "isles"))
mapvalues(d$Pclass, from = 1:2, to = c("first", "second"))
d %>% group_by(Sex) %>% summarise(m = mean(Fare))
d %>% group_by(Sex) %>% mutate(m = mean(Fare))
d %>% group_by(Sex) %>% dplyr::summarise(m = mean(Fare))
count(d, c("Sex", "Embarked"))
count(d$Pclass)
arrange(d, desc(Name))
rename(d, c(Fare = "paid"))
ddply(d, .(Sex, Pclass), summarise, n = length(Age), m = mean(Age, na.rm = TRUE))
ddply(d, ~Embarked, nrow)
ddply(d, "Sex", transform, top = max(Fare))
ddply(d, "Pclass", function(part) c(low = min(part$Fare), high = max(part$Fare)))
ldply(split(d, d$Sex), data.frame)
ldply(list(a = 1:2, b = 3), data.frame)
join(d, data.frame(Pclass = 1:2, deck = c("upper", "middle")), by = "Pclass")
rbind.fill(head(d), data.frame(Age = 1, new = "x"))
melt(prop.table(table(class = d$Pclass, d$Sex), 1))
melt(cor(mtcars[1:3]))
long <- melt(d[c("Sex", "Pclass", "Age", "Fare")], id = c("Sex", "Pclass"), na.rm = TRUE)
dcast(long, Sex + Pclass ~ variable, mean)
dcast(d, Embarked ~ Sex, value.var = "Age")
