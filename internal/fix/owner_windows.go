package fix

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner has nothing to do where a new file inherits its folder's access rights.
func keepOwner(*os.File, fs.FileInfo) {}

func hasOtherNames(abs string, _ fs.FileInfo) bool {
	file, err := os.Open(abs)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}
