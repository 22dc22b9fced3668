package syntax

import (
	"fmt"
	"reflect"
	"strings"
)

// dump writes a tree as nested lists, with every field of each node but its Range.
// A local name is name@depth:slot, and a name of a class body is name@class.
func dump(value any) string {
	switch v := value.(type) {
	case nil:
		return "_"
	case *Name:
		return dumpName(v)
	case *Constant:
		if v.Value == nil {
			return "None"
		}
		return strings.TrimPrefix(fmt.Sprintf("%#v", v.Value), "syntax.")
	case *Function:
		if v.Code().Damaged {
			return "damaged"
		}
		return dump(v.Params) + " " + dump(v.Returns) + " " + dump(v.Code().Body)
	case string:
		return fmt.Sprintf("%q", v)
	case Collection:
		return []string{"tuple", "list", "set", "dict", "generator"}[v]
	case ParamKind:
		return []string{"plain", "positional", "keyword", "*", "**"}[v]
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		parts = append(parts, v.Type().Name())
		for field, content := range v.Fields() {
			if field.Name != "Range" {
				parts = append(parts, dump(content.Interface()))
			}
		}
		return "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(value)
}

func dumpName(name *Name) string {
	switch {
	case name == nil:
		return "_"
	case name.Scope == Local:
		return fmt.Sprintf("%s@%d:%d", name.ID, name.Depth, name.Slot)
	case name.Scope == InClass:
		return name.ID + "@class"
	}
	return name.ID
}
