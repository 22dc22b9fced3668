package py

import (
	"gradvet/internal/guard"
)

// Choice is a value that differs between paths. Its guards exclude each other;
// where none holds there is no value. No alternative is itself a Choice.
type Choice struct{ Alternatives []Guarded }

// Guarded is a value on the paths where its guard holds.
type Guarded struct {
	Guard guard.Guard
	Value Value
}

func IsPlainData(value Value) bool {
	switch value := value.(type) {
	case *Symbol:
		return value.Facts == nil && value.Path == ""
	case *Number:
		return true
	}
	return IsConstant(value)
}
