# R's answers to one case of the sweep. The call names its table `data`, as ours does.
function(case) {
  data <- case$data
  new <- case$new
  text <- function(value) capture.output(print(value))
  cells <- function(value) as.numeric(as.matrix(value))
  attempt <- function(value) tryCatch(value, error = function(e) conditionMessage(e))
  suppressWarnings(attempt({
    fit <- eval(str2lang(case$call))
    smaller <- eval(str2lang(case$smaller))
    is_glm <- inherits(fit, "glm")
    s <- summary(fit)
    numbers <- list(
      coefficients = coef(fit), table = s$coefficients, vcov = vcov(fit), fitted = fitted(fit),
      deviance = deviance(fit), aic = AIC(fit), bic = BIC(fit), log_lik = logLik(fit),
      response = residuals(fit, "response"), working = residuals(fit, "working"),
      pearson = residuals(fit, "pearson"), residuals = residuals(fit),
      anova = anova(fit), between = attempt(anova(smaller, fit, test = case$test)))
    if (is_glm) {
      numbers$null_deviance <- fit$null.deviance
      numbers$link <- do.call(cbind, predict(fit, new, se.fit = TRUE)[1:2])
      numbers$mean <- do.call(cbind, predict(fit, new, "response", se.fit = TRUE)[1:2])
    } else {
      numbers$measures <- c(s$sigma, s$r.squared, s$adj.r.squared)
      numbers$confint <- confint(fit, level = 0.9)
      numbers$confidence <- predict(fit, new, interval = "confidence")
      numbers$prediction <- predict(fit, new, interval = "prediction", level = 0.8)
    }
    texts <- list(print = text(fit), summary = text(s), anova = text(numbers$anova),
                  names = as.character(names(coef(fit))))
    if (is.character(numbers$between)) numbers$between <- NULL else texts$between <- text(numbers$between)
    if (nzchar(case$step)) {
      trace <- attempt(capture.output(chosen <- eval(str2lang(case$step))))
      texts$step <- if (exists("chosen", inherits = FALSE)) c(trace, text(chosen)) else "error"
    }
    if (is_glm) fit$family <- fit$family[c("family", "link")]
    attr(fit$terms, ".Environment") <- globalenv()
    list(numbers = lapply(numbers, cells), texts = texts, converged = !is_glm || fit$converged,
         fit = structure(fit[setdiff(names(fit), c("data", "formula", "model"))], class = class(fit)))
  }))
}
