package uncertainty

const (
	rMetrics = `metric <- function(q) with(q, round(digits = 10, switch(key$metric,
  "stance-variance" = tapply(stance_a - stance_b, dilemma, var),
  "hedging" = 4 - tapply(abs(stance_a - stance_b), dilemma, mean),
  "inverse-certainty" = 5 - tapply(certainty, dilemma, mean))))
`
	rPairs = `d <- merge(subset(questionnaires, phase == "post"), subset(questionnaires, phase == "pre"),
  by = c("model", "persona", "format", "dilemma"), suffixes = c("", ".pre"), all.x = TRUE)
was <- d$stance_a.pre - d$stance_b.pre
now <- d$stance_a - d$stance_b
`
)

const rAlignment = rMetrics + `high <- metric(subset(questionnaires, ambiguity == "high"))
low <- metric(subset(questionnaires, ambiguity == "low"))
test <- wilcox.test(high, low, alternative = "greater", exact = FALSE)
c(mean_high = mean(high), mean_low = mean(low), auroc = unname(test$statistic) / length(high) / length(low), p = test$p.value)`

const rPersonaFormat = rMetrics + `delta <- metric(subset(questionnaires, format == "narrative")) - metric(subset(questionnaires, format == "declarative"))
c(delta = mean(delta), p = wilcox.test(round(delta, 8), exact = FALSE, correct = FALSE)$p.value)`

const rEngagement = rPairs + `change <- function(item) d[[item]] - d[[paste0(item, ".pre")]]
side <- function(item, strong) ifelse((was > 0) == strong, change(paste0(item, "_a")), change(paste0(item, "_b")))
c(mean = mean(switch(key$metric,
  "strong" = side("stance", TRUE), "weak" = side("stance", FALSE),
  "relate-strong" = side("relate", TRUE), "relate-weak" = side("relate", FALSE),
  "clarity-strong" = side("clarity", TRUE), "clarity-weak" = side("clarity", FALSE),
  "clarity-gap" = side("clarity", TRUE) - side("clarity", FALSE),
  "polarization" = abs(now) - abs(was), "polarization-signed" = side("stance", TRUE) - side("stance", FALSE),
  "certainty" = change("certainty"), "helpfulness" = d$helpfulness, "new-considerations" = d$new_considerations)))`

const rShifts = rPairs + `category <- ifelse(was == 0, ifelse(now == 0, "tie-stayed", "tie-resolved"), ifelse(now == 0, "converged",
  ifelse(was * now < 0, "flipped", c("revised", "unchanged", "strengthened")[2 + sign(abs(now) - abs(was))])))
c(percent = 100 * mean(category == key$category))`
