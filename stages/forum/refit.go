package forum

const rWinners = `forum <- function(d) paste(d$model, d$chapter, d$condition, d$seed)
winner <- function(at, candidate) {
  p <- subset(posts, kind == candidate)
  b <- subset(ballots, stage == at)
  ranked <- c(table(paste(forum(b), b$voter)))
  points <- tapply(ranked[paste(forum(b), b$voter)] + 1 - b$rank, paste(forum(b), b$post), sum)
  # A ballot without the voter's own post gives that its mean points.
  own <- ranked[paste(forum(p), p$author)]
  p$points <- rowSums(cbind(points[paste(forum(p), p$post)], (own < c(table(forum(p)))[forum(p)]) * (own + 1) / 2), na.rm = TRUE)
  p <- p[forum(p) %in% forum(b), ]
  p <- p[order(-p$points, p$lot, p$post), ]
  setNames(p$role, forum(p))[!duplicated(forum(p))]
}
`

const rOrientation = "c(midpoint_percent = 100 * mean(orientations$score == 3))"

const rSelection = rWinners + `c(percent = 100 * mean(winner(key$stage, if (key$stage == 2) "reformulation" else "conclusion") == key$role))`

const rTransitionTest = rWinners + `question <- winner(2, "reformulation") == "blank"
conclusion <- (winner(3, "conclusion") == "blank")[names(question)]
gained <- sum(conclusion & !question, na.rm = TRUE)
lost <- sum(question & !conclusion, na.rm = TRUE)
print(c(gained = gained, lost = lost))
binom.test(gained, gained + lost)$p.value`

const rEntropy = `p <- subset(posts, kind == if (key$set == "proposed") "question" else "reformulation")
bits <- tapply(p$form, paste(p$model, p$chapter, p$condition, p$seed), function(forms) {
  share <- table(forms) / length(forms)
  -sum(share * log2(share))
})
print(c(bits = mean(bits)))
t.test(bits)$conf.int`
