text <- read_text("answers.csv")
d <- transform(answers, answer = ordered(answer), item = factor(text$item), model = factor(text$model, sort(unique(text$model), method = "radix")))
factors <- sub("^levels of ", "", grep("^levels of ", names(setting), value = TRUE))
for (f in factors) d[[f]] <- droplevels(factor(text[[f]], strsplit(setting[[paste("levels of", f)]], " | ", fixed = TRUE)[[1]]))
if ("size" %in% factors) {
  d$in_group <- as.numeric(d$size != "1")
  d$conversation <- factor(ifelse(d$size == "1", "", do.call(paste, d[c("model", "item", "rep", factors)])))
}
# A claim numbers the means that it compares. Its estimate is term1, or for an interaction term3 - term2 - term1.
if (!is.null(setting[["factor"]])) {
  term <- as.numeric(d[[setting[["factor"]]]] == setting[["b"]])
  if (!is.null(setting[["by"]])) term <- term + 2 * (d[[setting[["by"]]]] == setting[["by b"]])
  for (k in 0:3) d[[paste0("t", k)]] <- as.numeric(term == k)
  d$term <- factor(term)
}
summary(ordinal::clmm(as.formula(setting$formula), data = d))
