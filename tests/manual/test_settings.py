from .settings_page import PAGE, refreshed


def test_the_reference_has_the_present_settings():
    assert PAGE.read_text("utf-8") == refreshed(), "run `make settings`"
