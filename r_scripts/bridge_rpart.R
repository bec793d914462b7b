# R's own rpart, called as a user would call it.

# `values` has the model's columns as `data`, the `columns` that only weights or subset read, the
# `seed`, and in `arguments` only what the caller gave. Text in weights or subset is an expression.
fit_rpart <- function(formula, values) {
  note_names("rpart")
  arguments <- values[["arguments"]]
  variables <- list2env(values[["columns"]], parent = asNamespace("stats"))

  # A vector goes into the call by a name, which must not be a column's.
  hold <- function(name, value) {
    if (length(value) == 1L) return(value)
    while (name %in% c(names(values[["data"]]), names(variables))) name <- paste0(".", name)
    assign(name, value, variables)
    as.name(name)
  }
  for (name in names(arguments)) {
    given <- arguments[[name]]
    arguments[[name]] <- if (name == "parms") {
      as.call(c(quote(list), Map(hold, names(given), given)))
    } else if (name %in% c("weights", "subset", "na.action") && is.character(given)) {
      str2lang(given)
    } else {
      hold(name, given)
    }
  }

  formula <- eval(str2lang(formula), variables)
  words <- all.names(formula)
  # In d$y, d is the table.
  for (name in words[which(words == "$") + 1L]) assign(name, values[["data"]], variables)
  if ("Surv" %in% words) {
    note_names("survival")
    variables$Surv <- survival::Surv
  }
  call <- as.call(c(quote(rpart), list(formula = formula, data = quote(data)), arguments))
  if (!is.null(values[["seed"]])) set.seed(values[["seed"]], "default", "default", "default")
  fit <- eval(call, list(rpart = rpart::rpart, data = values[["data"]]), variables)
  fit$functions <- NULL
  if (!is.null(call[["weights"]])) {
    # The fit does not keep its weights. A second copy of row 3 is named "3.1".
    rows <- as.integer(sub("[.].*", "", names(fit$where)))
    fit$wt <- rep_len(eval(call[["weights"]], values[["data"]], variables), max(rows))[rows]
  }
  fit
}
