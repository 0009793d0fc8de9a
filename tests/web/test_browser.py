from pathlib import Path

from townwatch_plugins.web.pages import MENU

PHONE = {"width": 375, "height": 700}


def test_click_from_the_map_to_an_area_to_its_posts(studied, serve, page):
    [(name, rank)] = studied.rows("select name, rank from ranking order by posts desc limit 1")
    page.goto(str(serve().base_url))
    area = page.get_by_label(f"{name}: rank {rank},")
    area.hover()
    assert page.locator(".tip").inner_text().startswith(name)

    area.click()
    page.wait_for_url("**/area?*")
    assert page.locator("h1").inner_text() == name
    places = {name for (name,) in studied.rows("select name from places")}
    assert page.locator(".posts mark.located").first.inner_text() in places

    page.get_by_text(f"All posts in {name}").click()
    page.wait_for_url("**/tw/posts?*")
    [(posts,)] = studied.rows("select count(*) from post_areas join areas on id = area_id where name = ?", name)
    assert f"{posts:,} rows" in page.locator("main h3").first.inner_text()

    page.locator("#_search").fill("graffiti")
    page.get_by_text("Apply").click()
    page.wait_for_url("**graffiti*")
    texts = page.locator("td.col-text").all_inner_texts()
    assert texts and all("graffiti" in text for text in texts)
    assert name in page.locator("main h3").first.inner_text()


def test_the_map_switches_zooms_and_drags(studied, serve, page):
    page.goto(str(serve().base_url))
    for switch, note in (("Uncertainty", "±"), ("Above or below expected", "expected")):
        page.get_by_role("link", name=switch).click()
        page.locator(".switch [aria-current]", has_text=switch).wait_for()
        assert note in page.locator(".map a[aria-label]").first.get_attribute("aria-label")

    area = page.locator(".map a").first
    before = area.bounding_box()
    page.get_by_label("Zoom in").click()
    zoomed = area.bounding_box()
    assert zoomed["width"] > 1.5 * before["width"]

    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(450, 400, steps=3)
    page.mouse.up()
    assert area.bounding_box()["x"] > zoomed["x"] + 40
    assert "/area" not in page.url


def test_every_page_fits_a_phone(demo, serve, page):
    folder = Path(demo["folder"])
    site = serve(folder / "tw.db").base_url
    paths = [*MENU, "/area?id=SYN001", "/tw/least_certain_areas"]
    page.set_viewport_size(PHONE)
    for url in [*(str(site.join(path)) for path in paths), (folder / "report.html").as_uri()]:
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], url


def test_names_and_posts_are_never_markup(marked_up, markup, serve, page):
    page.goto(str(serve().base_url))
    area = page.get_by_label(f"{markup}: rank")
    area.hover()
    assert page.locator(".tip").inner_text().startswith(markup)
    area.click()
    page.wait_for_url("**/area?*")
    assert page.locator("h1").inner_text() == markup
    assert markup in page.locator(".posts li").first.inner_text()
    assert page.locator(".posts mark").last.inner_text() == "Larkmead Library"
    page.get_by_text("All posts in").click()
    assert markup in page.locator("td.col-text").first.inner_text()

    marked_up("report", "report.html")
    page.goto((marked_up.folder / "report.html").as_uri())
    assert markup in page.locator("table.ranking").inner_text()
    assert page.locator("img, script").count() == 0
