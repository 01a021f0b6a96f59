package raters

import (
	"fmt"
	"html"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// The texts have a file of their own, since many are too long for a cell.
const bookletFile = "rating_texts.html"

// Render writes the workbook that people fill in, and the texts that they read.
func Render(r *study.Render) {
	questions := r.Table(SheetResult)
	if questions == nil {
		return
	}
	form := sheet.Form{Table: questions, Answers: []string{"answer"}}
	for _, row := range questions.Rows {
		var choices []string
		if listed := row.Text("choices"); listed != "" {
			choices = strings.Split(listed, choiceSeparator)
		}
		form.Choices = append(form.Choices, choices)
	}
	r.Form(form)
	r.File(bookletFile, booklet(r.Table(textsResult)))
}

const bookletHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Texts for the rating sheet</title>
<style>
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem }
h2 { border-top: 2px solid; padding-top: 1rem; margin-top: 3rem }
section p { white-space: pre-wrap; overflow-wrap: anywhere }
</style>
<h1>Texts for the rating sheet</h1>
<p>They are in the order of the sheet. Give your answers there, whatever form a text asks for.</p>
`

func booklet(texts *result.Table) []byte {
	page := []byte(bookletHead)
	if texts.Source == lineage.Simulated {
		page = fmt.Appendf(page, "<p><strong>%s</strong></p>\n", lineage.SimulatedMark)
	}
	for _, row := range texts.Rows {
		page = fmt.Appendf(page, "<section id=%q>\n<h2>%[1]s</h2>\n<p dir=\"auto\">%s</p>\n</section>\n",
			row.Text("text"), html.EscapeString(words.Printable(row.Text("content"))))
	}
	return page
}
