// Keeps what is typed into the review until it is saved, across links, Back and a new login.
const form = document.querySelector("form[data-draft]");
const key = form.dataset.draft;
const stored = JSON.parse(form.elements.shown.value);
const fields = [...Object.keys(stored), "note"].map((name) => form.elements[name]);

function keep() {
  const typed = fields.filter((field) => field.value !== (stored[field.name] ?? ""));
  sessionStorage.setItem(key, JSON.stringify(typed.map((field) => [field.name, field.value])));
}

// After a save or a refusal the server sends what the form should hold. Back may show that again.
if (form.dataset.state && !sessionStorage.getItem(form.elements.form.value)) {
  sessionStorage.setItem(form.elements.form.value, "seen");
  keep();
} else {
  for (const [name, value] of JSON.parse(sessionStorage.getItem(key) ?? "[]")) {
    form.elements[name].value = value;
    form.querySelector(".restored").hidden = false;
  }
}
form.addEventListener("input", keep);
