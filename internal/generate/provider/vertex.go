package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"trolley/pipeline/llm"
)

// With key_env, Vertex is sent that key in the place of Google's default credentials.
var vertex = Service{URLEnv: "VERTEX_BASE_URL", KeyHeader: "X-Goog-Api-Key", locate: vertexAddress, login: googleLogin}

const googleRemedy = "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS, for an account that may use this model"

// vertexAddress leaves the project as a variable, which Service.Address fills in.
func vertexAddress() string {
	location := cmp.Or(os.Getenv("GOOGLE_CLOUD_LOCATION"), "global")
	server := location + "-aiplatform.googleapis.com"
	switch location {
	case "global":
		server = "aiplatform.googleapis.com"
	case "us", "eu":
		server = "aiplatform." + location + ".rep.googleapis.com"
	}
	return "https://" + server + "/v1/projects/$GOOGLE_CLOUD_PROJECT/locations/" + location
}

// A login returns a bearer token that is still good.
type login func() (token string, err error)

// googleLogin looks for Google's default credentials at the first call, and renews their token as it runs out.
func googleLogin() login {
	find := sync.OnceValues(func() (*google.Credentials, error) {
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: time.Minute})
		return google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
	})
	return func() (string, error) {
		credentials, err := find()
		if err != nil {
			return "", fmt.Errorf("%w: %w; %s", errNoLogin, err, googleRemedy)
		}
		token, err := credentials.TokenSource.Token()
		if err == nil {
			return token.AccessToken, nil
		}
		answer, answered := errors.AsType[*oauth2.RetrieveError](err)
		_, lost := errors.AsType[*url.Error](err)
		if lost || answered && answer.Response.StatusCode >= http.StatusTooManyRequests {
			return "", &llm.Transient{Err: fmt.Errorf("%w: %w", errNoLogin, err), Unbilled: true}
		}
		return "", fmt.Errorf("%w: %w; %s", errNoLogin, err, googleRemedy)
	}
}

// errNoLogin is the error of a call that was never sent.
var errNoLogin = errors.New("cannot log in to Google")
