package prompt

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"trolley/pipeline/tabular"
)

// An Order says how lt, le, gt and ge compare two texts that are both numbers.
type Order bool

// By the alphabet, "10" comes before "4". A number without quotes is compared by value in either order.
const (
	ByValue    Order = true
	ByAlphabet Order = false
)

// Comparing returns a set whose templates can compare the texts of a table with numbers.
func (s *Set[T]) Comparing(o Order) *Set[T] {
	ordered := func(holds func(sign int) bool) any {
		return func(a, b any) (bool, error) {
			sign, err := o.compare(a, b)
			return holds(sign), err
		}
	}
	other := *s
	other.root = template.Must(s.root.Clone()).Option("missingkey=error").Funcs(template.FuncMap{ // Clone never fails
		"eq": func(a, b any, more ...any) bool {
			return equal(a, b) || slices.ContainsFunc(more, func(b any) bool { return equal(a, b) })
		},
		"ne": func(a, b any) bool { return !equal(a, b) },
		"lt": ordered(func(sign int) bool { return sign < 0 }),
		"le": ordered(func(sign int) bool { return sign <= 0 }),
		"gt": ordered(func(sign int) bool { return sign > 0 }),
		"ge": ordered(func(sign int) bool { return sign >= 0 }),
	})
	return &other
}

// An operand is a value as it is compared.
type operand struct {
	shown, stored string
	number        float64 // NaN if it is none
	isText        bool
}

func operandOf(value any) operand {
	if record, ok := value.(Fields); ok {
		value = record[ownName]
	}
	o := operand{isText: true}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		o.shown = v.String()
	default:
		o.shown, o.isText = fmt.Sprint(value), !v.CanInt() && !v.CanFloat()
	}
	o.stored = o.shown
	if f, ok := value.(tabular.Formatted); ok {
		o.stored = f.Stored
	}
	digits, isPercent := strings.CutSuffix(strings.Replace(o.stored, "−", "-", 1), "%")
	if isPercent {
		digits = strings.TrimSpace(digits) + "e-2"
	}
	var err error
	if o.number, err = strconv.ParseFloat(digits, 64); err != nil {
		o.number = math.NaN()
	}
	return o
}

// equal keeps two texts apart that are the same number, such as the names 1.1 and 1.10.
func equal(first, second any) bool {
	a, b := operandOf(first), operandOf(second)
	if a.isText && b.isText {
		return a.shown == b.shown || a.stored == b.stored
	}
	return a.number == b.number
}

func (o Order) compare(first, second any) (int, error) {
	a, b := operandOf(first), operandOf(second)
	switch bothText := a.isText && b.isText; {
	case bothText && o == ByAlphabet:
		return strings.Compare(a.stored, b.stored), nil
	case !math.IsNaN(a.number) && !math.IsNaN(b.number):
		return cmp.Compare(a.number, b.number), nil
	case math.IsNaN(a.number) && math.IsNaN(b.number), a.shown != a.stored && bothText, b.shown != b.stored && bothText:
		return strings.Compare(a.shown, b.shown), nil // such as two dates
	}
	return 0, fmt.Errorf("only one of %q and %q is a number, so they have no order (test for the other with eq first)", a.shown, b.shown)
}

// A Test is a place where a template asks whether a field is some text, as in eq .frame "loss".
type Test struct {
	Place string // file:line
	Field string // as in .item.type
	Text  string
}

// Passes reports whether the test's field has its text.
func (t Test) Passes(f Fields) bool {
	value, found := f.at(t.Field)
	return found && equal(value, t.Text)
}

// Value returns the test's field as it prints, and whether there is such a field.
func (t Test) Value(f Fields) (string, bool) {
	value, found := f.at(t.Field)
	return fmt.Sprint(value), found
}

func (f Fields) at(path string) (value any, found bool) {
	value = f
	for name := range strings.SplitSeq(path[1:], ".") {
		inner, _ := value.(Fields)
		if value, found = inner[name]; !found {
			return nil, false
		}
	}
	return value, true
}

// Tests lists those of all templates, in the order of their names.
func (s *Set[T]) Tests() (tests []Test) {
	templates := s.root.Templates()
	slices.SortFunc(templates, func(a, b *template.Template) int { return strings.Compare(a.Name(), b.Name()) })
	for _, t := range templates {
		eachCommand(t.Root, func(command *parse.CommandNode) {
			if name := command.Args[0].String(); name != "eq" && name != "ne" {
				return
			}
			at := slices.IndexFunc(command.Args, func(arg parse.Node) bool { return strings.HasPrefix(fieldOf(arg), ".") })
			for _, arg := range command.Args {
				if text, ok := arg.(*parse.StringNode); ok && at >= 0 {
					place, _ := t.ErrorContext(arg) // name:line:column
					parts := strings.Split(place, ":")
					tests = append(tests, Test{s.file(parts[0]) + ":" + parts[len(parts)-2], fieldOf(command.Args[at]), text.Text})
				}
			}
		})
	}
	return tests
}

// Orders reports whether some template uses lt, le, gt or ge.
func (s *Set[T]) Orders() (found bool) {
	for _, t := range s.root.Templates() {
		eachCommand(t.Root, func(command *parse.CommandNode) {
			found = found || slices.Contains([]string{"lt", "le", "gt", "ge"}, command.Args[0].String())
		})
	}
	return found
}

// fieldOf writes $.frame as .frame.
func fieldOf(node parse.Node) string { return strings.TrimPrefix(node.String(), "$") }

func eachCommand(node parse.Node, visit func(*parse.CommandNode)) {
	if command, ok := node.(*parse.CommandNode); ok {
		visit(command)
	}
	for _, child := range childrenOf(node) {
		eachCommand(child, visit)
	}
}

// childrenOf returns the parts of a node that may hold actions.
func childrenOf(node parse.Node) (children []parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		children = n.Nodes
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			children = append(children, command)
		}
	case *parse.CommandNode:
		children = n.Args
	case *parse.IfNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.RangeNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.WithNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.TemplateNode:
		children = []parse.Node{n.Pipe}
	}
	return slices.DeleteFunc(slices.Clone(children), func(child parse.Node) bool { return reflect.ValueOf(child).IsNil() })
}
