package lineage

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Selection is the stored form of a Set.
type Selection struct {
	Table    string      `json:"table"`
	Source   string      `json:"source,omitempty"`
	Scope    []string    `json:"scope,omitempty"`
	Used     Rows        `json:"used"`
	Excluded []Exclusion `json:"excluded,omitempty"`
}

// An Exclusion lists rows that were in scope but not used.
type Exclusion struct {
	Reason string `json:"reason"`
	Rows   Rows   `json:"rows"`
}

// A Selector is a Set of any row type.
type Selector interface{ Selection() Selection }

// Selection makes a stored selection a Selector, so that another row can rest on it.
func (s Selection) Selection() Selection { return s }

// Selection returns the record of the set.
func (s Set[T]) Selection() Selection {
	selection := Selection{Table: s.table, Scope: s.scope, Used: s.used, Excluded: slices.Clone(s.excluded)}
	mark := func(rows []int) {
		for _, i := range rows {
			selection.Source = Combine(selection.Source, s.all[i].From().Source)
		}
	}
	mark(s.used)
	for _, e := range s.excluded {
		mark(e.Rows)
	}
	return selection
}

// Rows are ascending positions in a table, from 0. They are stored as ranges
// that count from 1, such as "1-50,53".
type Rows []int

// MarshalJSON implements json.Marshaler.
func (r Rows) MarshalJSON() ([]byte, error) {
	var spans []string
	for first := 0; first < len(r); {
		last := first
		for last+1 < len(r) && r[last+1] == r[last]+1 {
			last++
		}
		span := strconv.Itoa(r[first] + 1)
		if last > first {
			span += "-" + strconv.Itoa(r[last]+1)
		}
		spans = append(spans, span)
		first = last + 1
	}
	return json.Marshal(strings.Join(spans, ","))
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Rows) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil || text == "" {
		return err
	}
	for span := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil || first < 1 || last < first {
			return fmt.Errorf("bad range of rows %q", span)
		}
		for i := first; i <= last; i++ {
			*r = append(*r, i-1)
		}
	}
	return nil
}
