class Marker:
    """It changes how an option is shown or spelled, and leaves the type as it is."""

    def __getitem__(self, kind):
        return kind


Suppress = SuppressFixed = FlagConversionOff = Fixed = Positional = AvoidSubcommands = OmitSubcommandPrefixes = Marker()
