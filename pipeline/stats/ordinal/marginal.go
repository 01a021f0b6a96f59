package ordinal

import (
	"fmt"
	"maps"
	"slices"
)

// A Point fixes some factors at a level, by name.
type Point map[string]string

// With returns the point with one more factor fixed.
func (p Point) With(factor, level string) Point {
	next := Point{factor: level}
	for name, fixed := range p {
		if name != factor {
			next[name] = fixed
		}
	}
	return next
}

// Marginal returns the fixed columns' values for a marginal mean, as R's emmeans
// does: factors that the point leaves open are averaged over with equal weights,
// and numeric variables stand at their mean.
func (d *Design) Marginal(point Point) ([]float64, error) {
	fixed := map[*Variable]int32{}
	for _, name := range slices.Sorted(maps.Keys(point)) {
		v := d.Predictor(name)
		if v == nil || !v.IsFactor() {
			return nil, fmt.Errorf("%s is not a factor of the model", name)
		}
		level := slices.Index(v.Levels, point[name])
		if level < 0 {
			return nil, fmt.Errorf("no observations have %s = %s", name, point[name])
		}
		fixed[v] = int32(level)
	}
	row := slices.Repeat([]float64{1}, len(d.Fixed))
	for j, c := range d.Fixed {
		for _, p := range c.parts {
			switch level, isFixed := fixed[p.Variable]; {
			case !p.IsFactor():
				row[j] *= d.mean(p.Variable)
			case !isFixed:
				row[j] /= float64(len(p.Levels))
			case level != p.level:
				row[j] = 0
			}
		}
	}
	return row, nil
}

func (d *Design) mean(v *Variable) float64 {
	sum, total := 0.0, 0.0
	for _, cell := range d.Cells {
		sum += d.Weight(cell) * v.Values[v.Codes[cell[0]]]
		total += d.Weight(cell)
	}
	return sum / total
}

// Weight returns how many observations some rows stand for.
func (d *Design) Weight(rows Cell) (sum float64) {
	if d.Weights == nil {
		return float64(len(rows))
	}
	for _, row := range rows {
		sum += d.Weights[row]
	}
	return sum
}
