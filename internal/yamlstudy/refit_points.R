# The claim in points. Terms are compared within cells: a model, an item, and a level of each other factor.
compared <- vapply(axes, function(axis) setting[[axis]], "")
factors <- union(factors, listed("sampled")) # with one conversation for all items, rep is among them
others <- setdiff(factors, compared)
name_of <- function(rows, columns) do.call(paste, c(list(rep("", nrow(rows))), unname(rows[columns]), sep = "\r"))
read_terms <- function(file) if (file.exists(file)) subset(read_answers(file), !is.na(term))
models <- read_terms("answers.csv")
persons <- read_terms("people.csv")
columns <- c("model", "item", factors)
cell_columns <- c(if (!"model" %in% compared || !is.null(persons)) "model", "item", others)
rows <- if (!is.null(models)) cbind(models[c(columns, "term", "answer")], panel = "")

# People's mean stands in each cell of its item and condition.
if (!is.null(persons)) {
  had <- Filter(function(f) any(persons[[f]] != ""), others)
  persons$panel <- name_of(persons, c("item", had, "term"))
  persons$answer <- ave(persons$answer, persons$panel, persons$participant)
  persons <- persons[!duplicated(persons[c("panel", "participant")]), ]
  persons$mean <- ave(persons$answer, persons$panel)
  beside <- if (is.null(models)) persons else models
  beside <- beside[!duplicated(name_of(beside, cell_columns)), columns]
  for (i in which(!duplicated(persons$panel))) {
    cells <- beside[name_of(beside, c("item", had)) == name_of(persons[i, ], c("item", had)), ]
    rows <- rbind(rows, cbind(cells, term = persons$term[i], answer = persons$mean[i], panel = persons$panel[i]))
  }
}

# Items that differ in a compared column are independent samples. Within one, the units weigh equally.
rows$cell <- name_of(rows, cell_columns)
rows$unit <- rows[[setting[["column of units"]]]]
rows$sample <- name_of(rows, listed("between items"))
rows$weight <- weights[rows$term + 1] / ave(rows$answer, name_of(rows, c("cell", "term")), FUN = length)
cells <- rows[!duplicated(rows$cell), ]
cells$value <- tapply(rows$weight * rows$answer, rows$cell, sum)[cells$cell]
samples <- split(cells, cells$sample)
units <- lapply(samples, function(s) tapply(s$value, s$unit, mean))
sizes <- lengths(units)
variances <- vapply(units, var, 0) / sizes
points <- sum(vapply(units, mean, 0))
variance <- sum(variances)
df <- variance^2 / sum(variances^2 / (sizes - 1))
chance <- if (length(sizes) == 1) 2^-sizes else 1 / choose(sum(sort(sizes)[1:2]), min(sizes)) # that all units agree

# The quasi-F test adds the variance between the levels of a sample, less the residual that the units' variance has already.
widen <- function(moves, residual, residual_df) {
  chance <<- max(chance, 2^-length(moves))
  between <- sum(moves^2)
  residual <- min(residual, variance)
  if (between > residual) {
    doubt <- between^2 / (length(moves) - 1) + residual^2 / max(1, residual_df) + if (variance > 0) variance^2 / df else 0
    variance <<- variance + between - residual
    df <<- max(1, variance^2 / doubt)
  }
}
for (f in listed("sampled")) {
  moves <- NULL
  residual <- residual_df <- 0
  for (s in samples) {
    x <- aggregate(s["value"], list(unit = s$unit, level = s[[f]]), mean)
    n <- length(unique(x$unit))
    x$within <- x$value - ave(x$value, x$unit)
    x$weight <- 1 / (n * ave(x$value, x$unit, FUN = length))
    moves <- rbind(moves, data.frame(level = x$level, move = x$weight * x$within))
    residual <- residual + sum((x$weight * (x$within - ave(x$within, x$level)))^2) * n / (n - 1)
    residual_df <- residual_df + (n - 1) * (length(unique(x$level)) - 1)
  }
  moves <- tapply(moves$move, moves$level, sum)
  correction <- length(moves) / (length(moves) - 1)
  if (length(moves) > 1) widen(moves * sqrt(correction), residual * correction, residual_df)
}
if (!is.null(persons) && all(persons$participant != "")) {
  cells$share <- 1 / (sizes[match(cells$sample, names(sizes))] * ave(cells$value, name_of(cells, c("sample", "unit")), FUN = length))
  weight <- tapply(rows$weight * cells$share[match(rows$cell, cells$cell)], rows$panel, sum)[persons$panel]
  n <- ave(persons$answer, persons$panel, FUN = length)
  first <- !duplicated(persons$panel)
  of_term <- tapply(persons$mean[first], persons$term[first], mean)[as.character(persons$term)]
  persons$move <- weight * ifelse(n > 1, (persons$answer - persons$mean) / sqrt(n * (n - 1)), persons$answer - of_term)
  x <- aggregate(persons["move"], cbind(persons["participant"], rows[match(persons$panel, rows$panel), c("sample", "unit")]), sum)
  residual <- residual_df <- 0
  for (s in split(x, x$sample)) {
    own <- split(s$move, s$participant)
    residual <- residual + sum(vapply(own, function(m) if (length(m) > 1) length(m) * var(m) else m^2, 0))
    residual_df <- residual_df + sum(lengths(own) - 1) * (1 - 1 / length(own))
  }
  widen(tapply(x$move, x$participant, sum), residual, residual_df)
}

reach <- as.numeric(listed("reach"))
varies <- isTRUE(sqrt(variance) > 1e-10)
if (identical(setting[["test"]], "score")) { # Wilson's interval, with an effective n
  n <- if (varies) points * (1 - points) / variance else sum(sizes)
  if (min(points, 1 - points) * sum(sizes) < 1) n <- min(n, sum(sizes))
  k <- qt((1 + level) / 2, if (varies) df else sum(sizes) - 1)^2 / n
  ends <- (points + k / 2 + c(-1, 1) * sqrt(k * points * (1 - points) + k^2 / 4)) / (1 + k)
} else if (varies) {
  ends <- points + c(-1, 1) * qt((1 + level) / 2, df) * sqrt(variance)
} else { # all units agree, so the test is exact
  ends <- if (chance < (1 - level) / 2) c(points, points) else reach
}
data.frame(points = points, points_low = max(ends[1], reach[1]), points_high = min(ends[2], reach[2]), row.names = NULL)
