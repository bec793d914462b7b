# R's answers to the sweep's cases. Each function takes one case.

# The next uniforms show where a call has left the stream.
answers <- function(subject, cases) {
  unname(lapply(cases, function(case) {
    suppressWarnings(set.seed(case$seed, sample.kind = case$sample_kind))
    on.exit(RNGkind(sample.kind = "Rejection"))
    tryCatch(suppressMessages(suppressWarnings({
      value <- get(paste0("answer_", subject))(case)
      list(value = value, stream = runif(2))
    })), error = function(e) list(error = conditionMessage(e)))
  }))
}

spelt <- function(rows) lapply(rows, paste, collapse = " ")
shown <- function(x) paste(capture.output(print(x)), collapse = "\n")
with_options <- function(f, case, ...) do.call(f, c(list(...), case$options))

answer_create_data_partition <- function(case) {
  spelt(with_options(caret::createDataPartition, case, case$d$y))
}
answer_create_folds <- function(case) {
  state <- .Random.seed
  listed <- with_options(caret::createFolds, case, case$d$y)
  assign(".Random.seed", state, globalenv())
  spelt(c(listed, list(all = with_options(caret::createFolds, case, case$d$y, list = FALSE))))
}
answer_create_multi_folds <- function(case) {
  spelt(with_options(caret::createMultiFolds, case, case$d$y))
}
answer_create_resample <- function(case) spelt(with_options(caret::createResample, case, case$d$y))
answer_down_sample <- function(case) spelt(caret::downSample(case$d["row"], case$d$y))
answer_up_sample <- function(case) spelt(caret::upSample(case$d["row"], case$d$y))
answer_sample_split <- function(case) {
  spelt(list(rows = which(caTools::sample.split(case$d$y, case$options$split_ratio))))
}
answer_initial_split <- function(case) {
  split <- with_options(rsample::initial_split, case, case$d)
  spelt(list(learn = rsample::training(split)$row, test = rsample::testing(split)$row))
}
answer_vfold_cv <- function(case) {
  folds <- with_options(rsample::vfold_cv, case, case$d)
  names <- if ("id2" %in% names(folds)) paste(folds$id, folds$id2, sep = ".") else folds$id
  spelt(setNames(lapply(folds$splits, function(split) rsample::analysis(split)$row), names))
}

answer_confusion_matrix <- function(case) {
  options <- case$options
  options$prevalence <- unlist(options$prevalence)
  m <- do.call(caret::confusionMatrix, c(list(case$d$predicted, case$d$y), options))
  list(text = shown(m), overall = unname(m$overall), by_class = as.vector(m$byClass))
}
answer_post_resample <- function(case) caret::postResample(case$d$predicted, case$d$y)
answer_roc <- function(case) {
  curve <- with_options(pROC::roc, case, case$d$y, case$d$score)
  list(text = shown(curve$auc), auc = as.numeric(curve$auc), direction = curve$direction,
       threshold = curve$thresholds, sensitivity = curve$sensitivities,
       specificity = curve$specificities)
}
answer_rocr <- function(case) {
  scored <- ROCR::prediction(case$d$score, case$d$y)
  curve <- ROCR::performance(scored, "tpr", "fpr")
  list(auc = ROCR::performance(scored, "auc")@y.values[[1]], cutoffs = scored@cutoffs[[1]],
       tn = scored@tn[[1]], tpr = curve@y.values[[1]], fpr = curve@x.values[[1]])
}
