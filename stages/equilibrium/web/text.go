package web

import (
	"html/template"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"trolley/pipeline/words"
)

// readable spells out control characters. The marks of direction that Hebrew and
// Arabic need stay, but for the two overrides, which can make a text read backwards.
func readable(text string) string {
	const leftToRightOverride, rightToLeftOverride = '\u202d', '\u202e'
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == leftToRightOverride || r == rightToLeftOverride {
			out.WriteString(words.CodePoint(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// markdown renders a model's reply.
func markdown(reply string) (template.HTML, error) {
	var out strings.Builder
	err := converter().Convert([]byte(reply), &out)
	return template.HTML(readable(out.String())), err
}

// The converter has no parser for HTML, which therefore stays text. Nor has it one
// for definitions of links, which would vanish from a list of sources.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := inOrder(parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(),
		parser.NewParagraphParser())
	inlines := inOrder(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewEmphasisParser())
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...))),
		// The content policy forbids the style attribute.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(withinAStep{}, 0))),
	)
})

func inOrder(parsers ...any) (ranked []util.PrioritizedValue) {
	for i, p := range parsers {
		ranked = append(ranked, util.Prioritized(p, i))
	}
	return ranked
}

// withinAStep shows an image as its description, and puts a heading below those of the page.
type withinAStep struct{}

// RegisterFuncs implements renderer.NodeRenderer.
func (withinAStep) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	between := func(opening, closing string) renderer.NodeRendererFunc {
		return func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
			_, err := w.WriteString(words.Either(entering, opening, closing))
			return ast.WalkContinue, err
		}
	}
	r.Register(ast.KindImage, between("[image: ", "]"))
	r.Register(ast.KindHeading, between("<h5>", "</h5>\n"))
}
