package py

import (
	"math"
	"strconv"
	"strings"

	"gradvet/internal/python/syntax"
)

// IsConstant reports whether a value is None, a bool, a number or a string.
func IsConstant(value Value) bool {
	switch value.(type) {
	case NoneType, bool, int64, float64, string, syntax.Ellipsis:
		return true
	}
	return false
}

func ToFloat(value Value) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	case bool:
		if value {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// IsObject reports whether a value is compared by identity.
func IsObject(value Value) bool {
	class := ClassOf(value)
	return class != nil && class.Module != nil && !class.Overrides("__eq__")
}

func IsNumber(value Value) bool { return ClassOf(value) == IntClass || ClassOf(value) == FloatClass }

// ParseConstant reads a Python number, bool or None; else it returns nil.
func ParseConstant(text string) Value {
	switch text = strings.TrimSpace(text); text {
	case "True", "False":
		return text == "True"
	case "None":
		return None
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) {
		return number
	}
	return nil
}

// Repr spells a constant as Python does. Anything else is "...".
func Repr(value Value) string {
	switch value := value.(type) {
	case NoneType:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 64)
	case string:
		return strconv.Quote(value)
	}
	return "..."
}
