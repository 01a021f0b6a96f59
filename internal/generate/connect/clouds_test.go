package connect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// To makes no request, so these addresses are only read.
func TestACloudsAddressFollowsFromItsVariables(t *testing.T) {
	for _, c := range []struct{ provider, variable, location, want string }{
		{"bedrock", "AWS_REGION", "", "https://bedrock-mantle.x.api.aws/anthropic"},
		{"foundry", "ANTHROPIC_FOUNDRY_RESOURCE", "", "https://x.services.ai.azure.com/anthropic"},
		{"vertex", "GOOGLE_CLOUD_PROJECT", "", "https://aiplatform.googleapis.com/v1/projects/x/locations/global"},
		{"vertex", "GOOGLE_CLOUD_PROJECT", "eu", "https://aiplatform.eu.rep.googleapis.com/v1/projects/x/locations/eu"},
		{"vertex", "GOOGLE_CLOUD_PROJECT", "us-east5", "https://us-east5-aiplatform.googleapis.com/v1/projects/x/locations/us-east5"},
	} {
		for _, name := range []string{"claude-m", "gemini-m"} {
			m, host := params.Model{Provider: c.provider, Model: name}, provider.HostOf(c.provider, name)
			t.Setenv(host.URLEnv, "")
			t.Setenv(c.variable, "")
			t.Setenv("GOOGLE_CLOUD_LOCATION", c.location)
			if _, err := To(m); err == nil || !strings.Contains(err.Error(), "set "+c.variable) || !Paid(m) {
				t.Errorf("%s without %s: paid %t, %v", m.ID(), c.variable, Paid(m), err)
			}
			t.Setenv(c.variable, "x")
			if got := host.Address(""); got != c.want || !Paid(m) {
				t.Errorf("%s is at %s, paid %t", m.ID(), got, Paid(m))
			}
		}
	}
}

func TestGooglesLogin(t *testing.T) {
	var sent []string
	logins, loginStatus := 0, http.StatusOK
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != fakehost.LoginRoute:
			sent = append(sent, r.Header.Get("Authorization")+r.Header.Get("X-Goog-Api-Key"))
			fmt.Fprint(w, protocols["gemini"].whole)
		case loginStatus != http.StatusOK:
			w.WriteHeader(loginStatus)
		default:
			logins++
			fakehost.GrantToken(w, fmt.Sprint("token", logins), map[int]int{1: 1, 2: 3600}[logins])
		}
	}))
	defer server.Close()
	credentials := fakehost.WriteCredentials(t.TempDir(), server.URL+fakehost.LoginRoute)
	ask := func(credentials, keyEnv string, calls int) (err error) {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", credentials)
		connected, err := To(params.Model{Provider: "vertex", Model: "m", BaseURL: server.URL, KeyEnv: keyEnv})
		for ; calls > 0 && err == nil; calls-- {
			_, err = connected.Chat(t.Context(), llm.Request{Model: "m"})
		}
		return err
	}
	t.Setenv("EXPRESS_KEY", "express")
	err, errWithKey := ask(credentials, "", 3), ask(credentials, "EXPRESS_KEY", 1)
	if want := []string{"Bearer token1", "Bearer token2", "Bearer token2", "express"}; err != nil || errWithKey != nil || !slices.Equal(sent, want) {
		t.Errorf("sent %q: %v, %v", sent, err, errWithKey)
	}
	for _, c := range []struct {
		credentials string
		status      int
		want        string
	}{
		{credentials, 400, "gcloud auth application-default login"},
		{credentials, 503, "retry"},
		{filepath.Join(t.TempDir(), "absent.json"), 200, "gcloud auth application-default login"},
	} {
		loginStatus = c.status
		if err := ask(c.credentials, "", 1); !strings.Contains(verdict(llm.Reply{}, err), c.want) || !provider.TurnedDown(err) {
			t.Errorf("a login that gets %d: %v", c.status, err)
		}
	}
}
