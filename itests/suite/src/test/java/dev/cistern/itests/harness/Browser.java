package dev.cistern.itests.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Drives headless Chromium at the size of a laptop's screen. Buttons and links are found by their visible text. */
public final class Browser implements AutoCloseable {
    private final Path folder = Workspace.scratch("browser");
    private final ChromeDriver driver;

    public Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(findProgram("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--no-proxy-server",
                        "--window-size=1366,900");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "WARNING"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(findProgram("chromedriver"))
                        .build(),
                options);
    }

    public void open(String address) {
        driver.get(address);
    }

    public String address() {
        return driver.getCurrentUrl();
    }

    /** Gives the page the width of a phone. */
    public void emulateWidth(int pixels) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 800, "deviceScaleFactor", 0, "mobile", false));
    }

    public void endEmulation() {
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    /** Waits until the page's text no longer contains a string. */
    public void awaitNoText(String part) {
        Await.value("no " + part, () -> driver.findElement(By.tagName("body")).getText(), text -> !text.contains(part));
    }

    public void reload() {
        driver.navigate().refresh();
    }

    /** Waits until the page's text contains every one of the given strings. */
    public void awaitText(String... parts) {
        Await.value(
                List.of(parts).toString(),
                () -> driver.findElement(By.tagName("body")).getText(),
                text -> Stream.of(parts).allMatch(text::contains));
    }

    /** Clicks the first button or link with the given text. If a dialog is open, only the dialog is searched. */
    public void press(String text) {
        pressIn("//body", text);
    }

    public void pressIn(String xpath, String text) {
        Await.until("the button " + text, () -> {
            String scope = driver.findElements(By.cssSelector("dialog[open]")).isEmpty() ? xpath : "//dialog";
            driver.findElement(By.xpath(scope + "//*[self::a or self::button][normalize-space() = \"" + text + "\"]"))
                    .click();
            return true;
        });
    }

    /** Replaces the content of the form field with the given name. */
    public void type(String name, CharSequence... keys) {
        WebElement field = find("[name='" + name + "']");
        field.sendKeys(Keys.chord(Keys.CONTROL, "a"));
        field.sendKeys(keys);
    }

    public WebElement find(String selector) {
        return Await.value(selector, () -> driver.findElement(By.cssSelector(selector)), found -> true);
    }

    public List<String> texts(String selector) {
        return driver.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    public Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Returns the warnings and errors that the browser's console has logged since the last call. */
    public List<String> consoleWarnings() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Saves a screenshot in the browser's scratch folder. */
    public void screenshot(String name) {
        Await.unchecked(() -> Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES)));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static File findProgram(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> new File(directory, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        names[0] + " is not on the PATH. On Debian, install chromium and chromium-driver."));
    }
}
