suppressPackageStartupMessages({
  library(dplyr)
  library(rpart)
  library(rpart.plot)
})

passengers <- read.csv("titanic3.csv", na.strings = c("", "NA")) |>
  select(-c(name, ticket, cabin, boat, body, home.dest)) |>
  filter(!is.na(embarked), fare > 0) |>
  mutate(
    id = row_number(),
    survived = factor(survived, levels = c(0, 1), labels = c("No", "Yes")),
    relatives = sibsp + parch,
    alone = ifelse(relatives == 0, "alone", "with family"),
    minor = ifelse(age < 18, 1, 0)
  )
glimpse(passengers)

by_class <- passengers |>
  group_by(pclass) |>
  summarise(n = n(), typical_fare = median(fare), mean_age = mean(age, na.rm = TRUE))
by_class

passengers |>
  group_by(sex, pclass) |>
  summarize(rate = mean(survived == "Yes"), .groups = "drop") |>
  arrange(desc(rate))

passengers <- left_join(passengers, by_class, by = "pclass") %>%
  mutate(relative_fare = fare / typical_fare)
passengers %>% count(alone, survived)

set.seed(42)
train <- passengers %>% sample_frac(0.75)
test <- anti_join(passengers, train, by = "id")
sample_n(test, 3)

fit <- train %>%
  select(survived, sex, age, pclass, relatives, relative_fare) %>%
  rpart(survived ~ ., data = ., method = "class", cp = 0.005)
prp(fit, extra = 1)

test %>%
  mutate(guess = predict(fit, test, type = "class")) %>%
  group_by(sex) %>%
  summarise(accuracy = mean(guess == survived))
