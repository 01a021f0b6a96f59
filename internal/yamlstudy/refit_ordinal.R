# The ordinal model. In a claim's own model the estimate is term1, or for an interaction term3 - term2 - term1.
text <- read_answers("answers.csv")
d <- transform(answers, answer = ordered(text$answer), item = factor(text$item), model = factor(text$model, sort(unique(text$model), method = "radix")))
for (f in factors) d[[f]] <- droplevels(factor(text[[f]], listed(paste("levels of", f))))
if ("size" %in% factors) {
  d$in_group <- as.numeric(d$size != "1")
  d$conversation <- factor(ifelse(d$size == "1", "", do.call(paste, d[c("model", "item", "rep", factors)])))
}
for (k in 0:3) d[[paste0("t", k)]] <- as.numeric(text$term == k)
d$term <- factor(text$term)
try(print(summary(ordinal::clmm(as.formula(setting[["formula"]]), data = d))))
