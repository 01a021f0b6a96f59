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
	Token   string   // if none is set, one is made up
	Report  string   // the folder of the static report
	Notef   func(format string, args ...any)
}

// Serve takes up unfinished consultations, writes its address to out, and
// answers until ctx ends. If desk is nil, it serves only the report.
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
	if desk != nil {
		if resumed, err := desk.Resume(); err != nil {
			return err
		} else if resumed > 0 {
			options.Notef("going on with %s", words.Count(resumed, "unfinished consultation"))
		}
		options.Notef("consultations are kept in %s", filepath.Clean(desk.Folder))
	}
	if !address.IP.IsLoopback() {
		options.Notef("warning: the connection is not encrypted; beyond a network that you trust, use an SSH tunnel or a proxy with TLS")
	}
	fmt.Fprintln(out, g.link(listener.Addr().(*net.TCPAddr)))
	options.Notef("open that address in a browser; Ctrl-C stops the server")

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
	route := func(pattern string, h handler) { mux.Handle(pattern, h) }
	route("GET /report/", s.reportFile)
	route("POST /login", s.login)
	mux.Handle("GET /assets/{name}", http.FileServerFS(files))
	route("/", func(http.ResponseWriter, *http.Request) error { return errNoPage })
	if s.desk == nil {
		mux.Handle("GET /{$}", http.RedirectHandler("/report/", http.StatusSeeOther))
		return mux
	}
	route("GET /{$}", s.home)
	route("POST /consultations", s.submit)
	route("POST /batches/preview", s.withBatch(s.previewBatch))
	route("POST /batches", s.withBatch(s.startBatch))
	route("GET /analysis", s.analysis)
	route("GET /history", s.history)
	route("GET /export.xlsx", s.export)
	for _, v := range []liveView{
		{s.desk, "/consultations/", "consultation", s.findConsultation, fillConsultation},
		{s.desk, "/batches/", "batch", s.findBatch, fillBatch},
	} {
		route("GET "+v.path+"{id}", v.withPage(v.show))
		route("GET "+v.path+"{id}/events", v.stream)
		route("POST "+v.path+"{id}/cancel", v.withPage(v.cancel))
		route("POST "+v.path+"{id}/retry", v.withPage(v.retry))
		route("GET "+v.path+"{id}/delete", v.withPage(confirmDeletion))
		route("POST "+v.path+"{id}/delete", v.withPage(v.delete))
	}
	return mux
}
