// Package tabular reads the tables that users bring, and holds those that pass between stages.
//
// A [Sheet] is a user's table as text, however it was saved: CSV with any usual
// delimiter and encoding, xlsx, JSON, JSON Lines or Parquet. A [Table] has typed
// columns. It converts to and from a slice of structs, and is stored as Parquet and CSV.
package tabular
