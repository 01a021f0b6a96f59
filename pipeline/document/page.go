package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

var (
	notContent = strings.Fields("head script style noscript template svg nav footer aside button select iframe")
	blocks     = strings.Fields("p div section article main header blockquote pre li dt dd tr h1 h2 h3 h4 h5 h6 figcaption caption hr")
)

// pageText returns what a reader would take for a web page's content.
func pageText(data []byte) (string, error) {
	if !utf8.Valid(data) {
		encoding, _, _ := charset.DetermineEncoding(data, "")
		var err error
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	root, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if err != nil {
		return "", err
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data == "main" {
			root = node
			break
		}
	}
	var text strings.Builder
	writeNode(root, &text)
	return text.String(), nil
}

func writeNode(node *html.Node, text *strings.Builder) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
		return
	}
	hidden := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	if hidden || slices.Contains(notContent, node.Data) {
		return
	}
	gap := ""
	if slices.Contains(blocks, node.Data) {
		gap = "\n\n"
	} else if node.Data == "br" || node.Data == "td" || node.Data == "th" {
		gap = " "
	}
	text.WriteString(gap)
	for child := range node.ChildNodes() {
		writeNode(child, text)
	}
	text.WriteString(gap)
}
