package provider

import (
	"encoding/json"
	"testing"
)

const nested = `{"properties":{"z":{"items":{"anyOf":[{"minimum":1},{"enum":["minimum","b"]}]},"maxItems":3},"maximum":{"properties":{"a":{"maximum":2}}}}}`

func TestBoundsGoAndPropertiesKeepTheirNamesAndOrder(t *testing.T) {
	const want = `{"properties":{"z":{"items":{"anyOf":[{},{"enum":["minimum","b"]}]}},"maximum":{"properties":{"a":{}}}}}`
	if got := (SchemaLimits{NoBounds: true}).Fit(json.RawMessage(nested)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestSchemaThatIsTooLargeIsNotSent(t *testing.T) {
	if got := (SchemaLimits{Properties: 3, Depth: 2, EnumValues: 2, Unions: 1}).Fit(json.RawMessage(nested)); string(got) != nested {
		t.Errorf("at the limits: %s", got)
	}
	for _, limits := range []SchemaLimits{{Properties: 2}, {Depth: 1}, {EnumValues: 1}} {
		if got := limits.Fit(json.RawMessage(nested)); got != nil {
			t.Errorf("%+v: %s", limits, got)
		}
	}
}
