module gradvet

go 1.26
