// Showing the group and the view that the address names. Others stay in the page, for printing.

const articles = [...document.querySelectorAll("article[data-group]")];
const tabs = [...document.querySelectorAll("nav a")];
const viewNamed = (name) => tabs.find((tab) => tab.dataset.view === name)?.dataset.view;

function route() {
  const place = here();
  const article = articles.find((each) => each.dataset.group === place.group) ?? articles[0];
  const key = article.dataset.group;
  const view = viewNamed(place.case ? "cases" : place.view) ?? "result";
  for (const each of articles) each.classList.toggle("away", each !== article);
  for (const each of article.querySelectorAll(".view")) each.classList.toggle("away", each.dataset.view !== view);
  for (const tab of tabs) {
    tab.href = `#${new URLSearchParams({ view: tab.dataset.view, group: key })}`;
    tab.setAttribute("aria-current", tab.dataset.view === view && "page");
  }
  byId("group").value = key;
  if (!byId("cases")) return;
  byId("cases").hidden = view !== "cases";
  if (view !== "cases") byId("detail").close();
  else if (!place.view) amend({ view });
  else if (document.readyState !== "loading") showCases(key, place);
}

if (articles.length) {
  document.querySelector("nav").hidden = false;
  document.querySelector(".picker").hidden = articles.length === 1;
  byId("group").addEventListener("change", (event) => {
    location.hash = linkTo({ group: event.target.value, page: "", tag: "" });
  });
  if (byId("cases")) listenToCases();
  addEventListener("hashchange", route);
  addEventListener("DOMContentLoaded", route);
  route();
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
