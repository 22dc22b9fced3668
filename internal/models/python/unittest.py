from pytest import raises


class TestCase:
    assertRaises = assertRaisesRegex = raises

    def setUp(self):
        pass
