package settings

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"gradvet/internal/source"
)

type files = map[string]string

// show writes a value much as Python would, with ? for Unknown and ... for the rest of a Partial map.
func show(v *Value) string {
	if v == nil {
		return "nil"
	}
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, show(item))
	}
	for _, entry := range v.Entries {
		parts = append(parts, entry.Key+":"+show(entry.Value))
	}
	if v.Partial {
		parts = append(parts, "...")
	}
	switch v.Kind {
	case Unknown:
		return "?"
	case List:
		return "[" + strings.Join(parts, " ") + "]"
	case Map:
		return "{" + strings.Join(parts, " ") + "}"
	case String:
		return "'" + v.String + "'"
	case Float:
		return strconv.FormatFloat(v.Float, 'g', -1, 64) + "f"
	default:
		text, _ := v.text()
		return text
	}
}

func where(at source.Span) string {
	return fmt.Sprintf("%s:%d %s", at.File.Path, at.File.Position(at.Start).Line, at.Text())
}

func expect(t *testing.T, about, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s\n got %s\nwant %s", about, got, want)
	}
}

func mustLoad(t *testing.T, project files, name string) *Value {
	t.Helper()
	value, err := Load(source.InMemory(project), name)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func fromYAML(t *testing.T, text string) *Value {
	t.Helper()
	return mustLoad(t, files{"c.yaml": text}, "c.yaml")
}
