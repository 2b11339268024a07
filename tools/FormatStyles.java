// Writes the date, time and number masks of Java 8's locales, which scripts ask for by style. From the project's root:
//
//     java -Djava.locale.providers=COMPAT tools/FormatStyles.java
import java.nio.file.*;
import java.text.*;
import java.util.*;

public class FormatStyles {

    public static void main(String[] arguments) throws Exception {
        Set<String> lines = new TreeSet<>();
        for (Locale locale : Locale.getAvailableLocales()) {
            boolean gregorian = Calendar.getInstance(locale).getCalendarType().equals("gregory");
            if (!locale.getVariant().isEmpty() || !locale.getScript().isEmpty() || !gregorian) continue;
            List<String> masks = new ArrayList<>();
            for (int style = 0; style < 4; style++) masks.add(
                ((SimpleDateFormat) DateFormat.getDateInstance(style, locale)).toPattern()
            );
            for (int style = 0; style < 4; style++) masks.add(
                ((SimpleDateFormat) DateFormat.getTimeInstance(style, locale)).toPattern()
            );
            for (NumberFormat format : List.of(
                NumberFormat.getInstance(locale),
                NumberFormat.getCurrencyInstance(locale),
                NumberFormat.getPercentInstance(locale)
            ))
                masks.add(((DecimalFormat) format).toPattern());
            lines.add("\"" + locale + "\": \"" + String.join("|", masks) + "\"");
        }
        Files.writeString(
            Path.of("pykitchen/scripting/javascript/styles.json"),
            "{\n" + String.join(",\n", lines) + "\n}\n"
        );
    }
}
