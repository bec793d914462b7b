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

train_arguments <- function(case) {
  # The last bits of R's own scores depend on its processor, so both sides start from ours.
  if (!is.null(case$formula) && "o" %in% names(case$d)) {
    contrasts(case$d$o) <- replace(contr.poly(nlevels(case$d$o)), TRUE, case$scores)
  }
  o <- case$options
  given <- function(...) Filter(Negate(is.null), list(...))
  control <- do.call(caret::trainControl, given(
    method = o[["resampling"]], number = o[["number"]], repeats = o[["repeats"]], p = o[["p"]],
    sampling = o[["sampling"]], classProbs = o[["class_probs"]], seeds = o[["seeds"]],
    selectionFunction = o[["selection_function"]],
    index = if (!is.null(o[["index"]])) lapply(o[["index"]], function(rows) as.integer(rows) + 1L),
    summaryFunction = if (!is.null(o[["summary_function"]])) caret::twoClassSummary
  ))
  names(o)[names(o) == "bag_fraction"] <- "bag.fraction"
  controls <- o[intersect(names(o), names(formals(rpart::rpart.control)))]
  data <- if (is.null(case$formula)) {
    list(x = case$d[setdiff(names(case$d), "out")], y = case$d$out)
  } else {
    given(form = as.formula(case$formula, globalenv()), data = case$d, subset = o[["subset"]],
          na.action = if (!is.null(o[["na_action"]])) as.name(paste0("na.", o[["na_action"]])))
  }
  c(data, o[intersect(names(o), c("method", "metric", "maximize", "weights", "parms", "ntree",
                                  "nodesize", "importance", "distribution", "bag.fraction",
                                  "verbose"))],
    given(trControl = control, preProcess = unlist(o[["pre_process"]]),
          tuneLength = o[["tune_length"]],
          tuneGrid = if (!is.null(o[["tune_grid"]])) as.data.frame(lapply(o[["tune_grid"]], unlist)),
          control = if (length(controls)) do.call(rpart::rpart.control, controls)))
}

answer_train <- function(case) {
  library(caret)
  # R would compile caret's model functions afresh in every call, which takes most of the time.
  level <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(level))
  separated <- FALSE
  printed <- capture.output(m <- withCallingHandlers(
    do.call(caret::train, train_arguments(case)),
    warning = function(w) separated <<- separated || grepl("converge|0 or 1", conditionMessage(w))
  ))
  state <- .Random.seed
  afresh <- function(value) {
    on.exit(assign(".Random.seed", state, globalenv()))
    tryCatch(value, error = function(e) NULL)
  }
  predicted <- function(type) afresh(predict(m, case$new, type = type, na.action = na.pass))
  final <- m$finalModel
  final$call <- quote(rpart())
  list(
    separated = separated, metric = m$metric, printed = paste(printed, collapse = "\n"),
    index = spelt(m$control$index), best = m$bestTune, results = m$results,
    resample = m$resample, text = shown(m), tree = if (inherits(final, "rpart")) final,
    raw = unname(predicted("raw")), prob = if (is.factor(case$d$out)) predicted("prob"),
    importance = afresh(varImp(m, scale = FALSE)$importance),
    importance_text = afresh(shown(varImp(m))),
    file = serialize(replace(m, "modelInfo", list(NULL)), NULL)
  )
}

answer_train_gbm <- function(case) {
  library(gbm)
  answer_train(case)
}
