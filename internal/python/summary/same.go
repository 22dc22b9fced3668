package summary

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
)

// Same reports whether two nodes differ only in place, layout, comments, docstrings and annotations.
// Of a function, only the parameters and the body count.
func Same(a, b syntax.Node) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) || LastName(a) != LastName(b) {
		return false
	}
	var left, right strings.Builder
	write(&left, reflect.ValueOf(a))
	write(&right, reflect.ValueOf(b))
	return left.String() == right.String()
}

// ignoredFields are the fields that hold a place or an annotation, or that follow from the rest.
var ignoredFields = []string{"Range", "Annotation", "Slot"}

func writeFunction(w io.Writer, function *syntax.Function) {
	write(w, reflect.ValueOf(function.Params))
	write(w, reflect.ValueOf(function.Code().Damaged))
	write(w, reflect.ValueOf(function.Code().Body))
}

// write goes by reflection, so that no field of a node can be forgotten.
func write(w io.Writer, value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface, reflect.Pointer:
		if value.IsNil() {
			_, _ = io.WriteString(w, "nil;")
		} else if function, ok := value.Interface().(*syntax.Function); ok {
			writeFunction(w, function)
		} else {
			write(w, value.Elem())
		}
	case reflect.Slice:
		for i := range value.Len() {
			if item := value.Index(i); !onlyAnnotates(item.Interface()) {
				write(w, item)
			}
		}
		_, _ = io.WriteString(w, "];")
	case reflect.Struct:
		_, _ = io.WriteString(w, value.Type().Name()+"{")
		for i := range value.NumField() {
			if !slices.Contains(ignoredFields, value.Type().Field(i).Name) {
				write(w, value.Field(i))
			}
		}
	default:
		_, _ = fmt.Fprintf(w, "%[1]T %#[1]v;", value.Interface())
	}
}

// onlyAnnotates reports whether a node is `name: T`, and no field of a class.
func onlyAnnotates(node any) bool {
	assign, ok := node.(*syntax.Assign)
	if !ok || assign.Value != nil {
		return false
	}
	name, isName := assign.Targets[0].(*syntax.Name)
	return !isName || name.Scope != syntax.InClass
}
