# Runs the refit.R of each folder that is named, and writes each number that it
# shows as a line "folder,column,value", under the name of trolley's column.

cells <- function(x, key) {
  if (inherits(x, "summary.clmm")) {
    term <- if (is.null(key$b)) "conditiongroup" else paste0("size", key$b)
    setNames(coef(x)[term, ], c("estimate", "se", "z", "p"))
  } else if (inherits(x, "htest") && grepl("Friedman", x$method)) {
    setNames(c(x$statistic, x$parameter, x$p.value), c("chisq", "df", "p"))
  } else if (inherits(x, "htest")) {
    setNames(c(x$estimate, x$conf.int, x$statistic, x$p.value), c("delta", "ci_low", "ci_high", "t", "p"))
  } else if (inherits(x, "VarCorr.lme")) {
    setNames(as.numeric(x[, "Variance"]), c("var_dilemma", "var_residual"))
  } else if (identical(names(x), c("Value", "Std.Error"))) {
    setNames(x, c("beta", "se"))
  } else if (!is.null(attr(x, "conf.level"))) {
    setNames(x, c("ci_low", "ci_high"))
  } else if (is.null(names(x))) {
    c(p = x)
  } else {
    x
  }
}

for (folder in commandArgs(trailingOnly = TRUE)) {
  setwd(folder)
  script <- new.env()
  script$print <- identity # so that what it prints is a visible value too
  for (statement in parse("refit.R", encoding = "UTF-8")) {
    result <- withVisible(eval(statement, script))
    if (result$visible) {
      shown <- cells(result$value, script$key)
      write.table(cbind(folder, names(shown), shown), sep = ",", qmethod = "double", row.names = FALSE, col.names = FALSE)
    }
  }
}
