// Package web shows the advisor in a browser. Pages are rendered on the server
// and work without JavaScript; a small script keeps them live.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"trolley/pipeline/words"
	"trolley/stages/equilibrium/consult"
)

//go:embed assets templates
var files embed.FS

// Options say where and to whom the server answers.
type Options struct {
	Address string
	Hosts   []string // further names that requests may give as their Host
	Token   string   // if none is set where one is needed, one is made up
	Report  string   // the folder of the static report
	Notef   func(format string, args ...any)
}

// Serve takes up unfinished consultations, writes its address to out, and
// answers until ctx ends.
func Serve(ctx context.Context, desk *consult.Desk, options Options, out io.Writer) error {
	address, err := net.ResolveTCPAddr("tcp", options.Address)
	if err != nil || options.Address == "" {
		return fmt.Errorf("--addr %q is not an address; write it as HOST:PORT, such as 127.0.0.1:8420", options.Address)
	}
	g, err := newGuard(address.IP, options)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	if resumed, err := desk.Resume(); err != nil {
		return err
	} else if resumed > 0 {
		options.Notef("going on with %s", words.Count(resumed, "unfinished consultation"))
	}
	if !address.IP.IsLoopback() {
		options.Notef("warning: the connection is not encrypted; beyond a network that you trust, use an SSH tunnel or a proxy with TLS")
	}
	fmt.Fprintln(out, g.link(listener.Addr().(*net.TCPAddr)))
	options.Notef("open that address in a browser; consultations are kept in %s, and Ctrl-C stops the server", filepath.Clean(desk.Folder))

	s := &server{desk: desk, report: options.Report, guard: g}
	server := &http.Server{
		Handler: s.guarded(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type server struct {
	desk   *consult.Desk
	report string
	guard  *guard
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":            s.home,
		"POST /consultations": s.submit,
		"POST /batches":       s.upload,
		"GET /analysis":       s.analysis,
		"GET /history":        s.history,
		"GET /export.xlsx":    s.export,
		"GET /report/":        s.reportFile,
		"POST /login":         s.login,
		"GET /assets/{name}":  asset,
		"/":                   func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		mux.Handle(pattern, s.explained(handle))
	}
	for _, k := range []kind{s.consultations(), s.batches()} {
		for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
			"GET /%s/{id}":         k.show,
			"GET /%s/{id}/events":  k.stream,
			"POST /%s/{id}/cancel": k.cancel,
			"POST /%s/{id}/retry":  k.retry,
			"GET /%s/{id}/delete":  k.confirm,
			"POST /%s/{id}/delete": k.delete,
		} {
			mux.Handle(fmt.Sprintf(pattern, k.path), s.explained(handle))
		}
	}
	return mux
}

func asset(w http.ResponseWriter, r *http.Request) error {
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
	return nil
}
