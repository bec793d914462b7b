# Fits three models of default to past loans, and scores those that were held out.
#
#   Rscript score.R CONFIG OUTPUT_FOLDER

library(rpart)
library(randomForest)
suppressMessages(library(caret))

args <- commandArgs(trailingOnly = TRUE)
if (length(args) != 2) {
  message("usage: score.R CONFIG OUTPUT_FOLDER")
  quit(status = 2)
}
config <- yaml::read_yaml(args[1])
output <- args[2]
cutoff <- as.numeric(Sys.getenv("LOANS_CUTOFF", "0.3"))

for (script in list.files("R", pattern = "[.]R$", full.names = TRUE)) source(script)

loans <- read.csv(config$data, stringsAsFactors = TRUE)
loans <- loans[order(loans$account), ]
loans$income[is.na(loans$income)] <- median(loans$income, na.rm = TRUE)
loans$burden <- debt_burden(loans$amount, loans$months, loans$income)
loans$is_new <- as.integer(loans$years_known < 2)
loans$bad <- factor(ifelse(loans$days_late >= 90, "yes", "no"))

set.seed(config$seed)
rows <- sample(nrow(loans), floor(config$train_share * nrow(loans)))
past <- loans[rows, ]
held_out <- loans[-rows, ]

set.seed(11)
tree <- train(
  bad ~ burden + age + is_new + purpose, data = past, method = "rpart",
  tuneLength = 4, trControl = trainControl(method = "cv", number = 5)
)
set.seed(12)
forest <- randomForest(
  bad ~ burden + age + years_known + purpose, data = past, ntree = config$trees, nodesize = 5
)
logit <- glm(bad ~ burden + age + is_new + purpose, data = past, family = binomial)

scores <- data.frame(account = held_out$account)
scores$tree <- predict(tree, held_out, type = "prob")$yes
scores$forest <- predict(forest, held_out, type = "prob")[, "yes"]
scores$logit <- predict(logit, held_out, type = "response")
scores$blend <- 0.2 * scores$tree + 0.3 * scores$forest + 0.5 * scores$logit
scores$points <- as_points(scores$blend)
scores$declined <- scores$blend > cutoff

outcomes <- table(declined = scores$declined, bad = held_out$bad)
loss <- sum(held_out$amount * scores$blend) * 0.45
print(outcomes)
cat("Expected loss:", round(loss), "\n")

dir.create(output, showWarnings = FALSE)
write.csv(scores, file.path(output, "scores.csv"), row.names = FALSE)
