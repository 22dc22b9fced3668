package meta

import (
	"strconv"
	"strings"
)

// Device is the CPU, a CUDA device, or unknown, as any other kind is.
type Device int16

// The devices. Those above CUDA have a known index.
const (
	CPU Device = iota + 1
	CUDA
)

// Numbered returns the CUDA device with an index.
func Numbered(index int64) Device {
	const most = 64
	if index < 0 || index >= most {
		return 0
	}
	return CUDA + 1 + Device(index)
}

// ParseDevice reads a device's name.
func ParseDevice(name string) Device {
	kind, number, _ := strings.Cut(name, ":")
	switch index, err := strconv.ParseInt(number, 10, 64); {
	case kind == "cpu":
		return CPU
	case kind != "cuda":
		return 0
	case err == nil:
		return Numbered(index)
	}
	return CUDA
}

// IsCPU reports whether it is known to be the CPU.
func (d Device) IsCPU() bool { return d == CPU }

// IsCUDA reports whether it is known to be some CUDA device.
func (d Device) IsCUDA() bool { return d >= CUDA }

// Index returns the number of a CUDA device, if that is known.
func (d Device) Index() (int64, bool) { return int64(d - CUDA - 1), d > CUDA }

// Differs reports whether two devices are surely not one.
func (d Device) Differs(other Device) bool {
	return d != 0 && other != 0 && d != other && (d == CPU || other == CPU || d > CUDA && other > CUDA)
}

// Equal implements Aspect.
func (d Device) Equal(other Device) bool { return d == other }

func (d Device) String() string {
	if index, known := d.Index(); known {
		return "cuda:" + strconv.FormatInt(index, 10)
	}
	return [...]string{"", "cpu", "cuda"}[d]
}
