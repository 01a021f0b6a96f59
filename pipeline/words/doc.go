// Package words handles text that people typed or will read: file encodings, labels
// that differ only in spelling, patterns, messages, and text that stays text in Markdown.
package words
