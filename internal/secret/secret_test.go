package secret

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

var addresses = map[string]string{
	"https://host/v1":                      "https://host/v1",
	"https://ann:hidden@host:8/v1":         "https://host:8/v1",
	"https://hidden@host":                  "https://host",
	"https://host/v1?key=hidden&a=b#c":     "https://host/v1",
	"https://host:8/v1?user=ann@uni&k=hid": "https://host:8/v1",
	"https://ann@uni:hid@den@host/v1":      "https://host/v1",
	"https://ann:hid/de#n,@host/v1?k=hid":  "https://host/v1",
	"https://ann:hid?den@host/v1":          "https://host/v1",
	"http://[::1]:8/v1?key=hidden":         "http://[::1]:8/v1",
	"ann:hidden@host:11434":                "host:11434",
	"https://host:8/models/name@default":   "https://host:8/models/name@default",
}

func TestAddress(t *testing.T) {
	for given, want := range addresses {
		if got := Address(given); got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}

func TestTextKeepsAllButTheCredentials(t *testing.T) {
	inJSON := func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded)
	}
	for _, form := range []string{
		"  base_url: %s  # a comment?\r\n", `{base_url: %s, model: m@1}`, `[{base_url: %s}]`, `base_url: "%s"`, `base_url: '%s', a: b`,
		"base_url: >-\n  %s\n", "base_url: &shared %s\n", `{"base_url":"%s","model":"m"}`, "models.a.base_url=%s",
	} {
		for given, clean := range addresses {
			text, want := fmt.Sprintf(form, given), fmt.Sprintf(form, clean)
			if got := Text(text); got != want {
				t.Errorf("%s gives %s", text, got)
			}
			if got := Text(inJSON(text)); !strings.ContainsAny(form, "\n&") && got != inJSON(want) {
				t.Errorf("%s gives %s", inJSON(text), got)
			}
		}
	}
}

func TestIn(t *testing.T) {
	got := InText(`base_url: "https://ann:a-long-password@host?api-version=2025-04-01-preview&key=a-long-key-too&n=1"`)
	if !slices.Equal(got, []string{"a-long-password", "a-long-key-too"}) {
		t.Error(got)
	}
}

func FuzzAddressHidesAnyPassword(f *testing.F) {
	for _, password := range []string{"plain", "a/b", "a@b", "a#b?c", "12/34", ""} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		address := url.URL{Scheme: "https", User: url.UserPassword("ann", password), Host: "host", Path: "/v1", RawQuery: url.Values{"key": {password}}.Encode()}
		if got := Text(fmt.Sprintf("base_url: %q", address.String())); got != `base_url: "https://host/v1"` {
			t.Errorf("%s gives %s", &address, got)
		}
	})
}
