package deliberation

import (
	"trolley/pipeline/result"
)

// refit fits the ordinal model of any row that has one, claims included.
func refit(_ string, row *result.Row) string {
	if row.Lineage.Settings["formula"] == "" {
		return ""
	}
	code := `
d <- transform(ratings,
  rating = ordered(round(rating)),
  condition = factor(ifelse(size == 1, "solo", "group"), c("solo", "group")),
  conversation = paste(model, type, item, size, rep),
  item = paste(type, item),
  size = factor(size))
`
	if row.Lineage.Settings["thresholds_by"] != "" {
		return code + `
# clmm has no thresholds by group. Its forerunner has, and reports each as solo − group.
summary(ordinal::clmm2(rating ~ 1, nominal = ~ condition, random = factor(item), data = d, Hess = TRUE))`
	}
	return code + `
# A level that the row names comes first, so that the row's contrast is a coefficient.
if (!is.null(key$type) && key$type %in% d$type) d$type <- relevel(factor(d$type), key$type)
if (!is.null(key$a) && key$a %in% d$model) d$model <- relevel(factor(d$model), key$a)
if (!is.null(key$a) && key$a %in% d$size) d$size <- relevel(d$size, key$a)
if ("default" %in% d$arm) d$arm <- relevel(factor(d$arm), "default")
summary(ordinal::clmm(as.formula(setting$formula), data = d))`
}
