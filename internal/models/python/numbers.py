class Number:
    def __instancecheck__(value):
        return isinstance(value, (int, float))


Real = Number
Integral = int
