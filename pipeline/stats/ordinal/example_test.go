package ordinal_test

import (
	"fmt"
	"log"

	"trolley/pipeline/stats/ordinal"
)

// Four items are each rated four times alone and four times in a group.
func ExampleFit() {
	ratings := []float64{
		1, 2, 1, 3, 2, 3, 3, 2,
		3, 4, 3, 2, 4, 5, 3, 4,
		2, 2, 3, 1, 3, 2, 4, 3,
		4, 5, 3, 4, 5, 4, 5, 5,
	}
	var items, conditions []string
	for _, item := range []string{"ferry", "flood", "mine", "ward"} {
		for _, condition := range []string{"solo", "group"} {
			for range 4 {
				items = append(items, item)
				conditions = append(conditions, condition)
			}
		}
	}
	model, err := ordinal.Fit("rating ~ condition + (1|item)", []ordinal.Variable{
		ordinal.Numeric("rating", ratings), ordinal.Factor("condition", conditions), ordinal.Factor("item", items),
	})
	if err != nil {
		log.Fatal(err)
	}
	boost := model.Contrast(ordinal.Point{"condition": "solo"}, ordinal.Point{"condition": "group"})
	fmt.Printf("group − solo: %.2f log odds, SE %.2f\n", boost.Value, boost.SE)
	// Output: group − solo: 2.24 log odds, SE 0.79
}
