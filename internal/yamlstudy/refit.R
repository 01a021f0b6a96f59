listed <- function(name) if (is.null(setting[[name]])) character() else strsplit(setting[[name]], " | ", fixed = TRUE)[[1]]
named <- function(prefix) substring(names(setting)[startsWith(names(setting), prefix)], nchar(prefix) + 1)
factors <- named("levels of ")
axes <- grep("^axis [0-9]+$", names(setting), value = TRUE)

# A claim is a weighted sum of means, which are its terms. They are numbered from 0, and the first axis changes fastest.
weights <- 1
for (axis in axes) weights <- as.vector(outer(weights, as.numeric(listed(paste(axis, "weights")))))

# Reads a table with its levels as text, and gives each row its term. That is NA where the claim is not about the row.
read_answers <- function(file) {
  rows <- read_text(file)
  if (is.null(rows$model)) rows$model <- "people"
  rows$answer <- as.numeric(rows$answer)
  if (!is.null(setting[["value of the option"]])) rows$answer <- as.numeric(rows$answer == as.numeric(setting[["value of the option"]]))
  for (column in intersect(listed("column of the option"), names(rows))) {
    chance <- as.numeric(rows[[column]])
    rows$answer <- ifelse(is.na(chance), rows$answer, chance)
  }
  rows$term <- 0
  for (axis in rev(axes)) {
    levels <- listed(paste(axis, "levels"))
    own <- rows[[setting[[axis]]]]
    if (setting[[axis]] == "model" && "all" %in% levels) own[own != "people"] <- "all"
    rows$term <- rows$term * length(levels) + match(own, levels) - 1
  }
  for (f in named("where ")) rows$term[!rows[[f]] %in% c(listed(paste("where", f)), "")] <- NA
  rows
}
