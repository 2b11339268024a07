// Writes the names and signs of Java 8's locales and zones, which differ from today's CLDR. From the project's root:
//
//     java -Djava.locale.providers=COMPAT tools/LocaleTables.java
import java.nio.file.*;
import java.text.*;
import java.util.*;

public class LocaleTables {
    public static void main(String[] arguments) throws Exception {
        Map<String, String> locales = new TreeMap<>();
        for (Locale locale : Locale.getAvailableLocales()) {
            if (!locale.getVariant().isEmpty() || !locale.getScript().isEmpty()) continue;
            DecimalFormatSymbols signs = new DecimalFormatSymbols(locale);
            DateFormatSymbols names = new DateFormatSymbols(locale);
            Calendar calendar = new GregorianCalendar(locale);
            locales.put(locale.toString(), String.join(";",
                "" + signs.getDecimalSeparator(), "" + signs.getGroupingSeparator(), signs.getCurrencySymbol(),
                signs.getInternationalCurrencySymbol(), list(names.getMonths()), list(names.getShortMonths()),
                list(names.getWeekdays()), list(names.getShortWeekdays()), list(names.getAmPmStrings()),
                list(names.getEras()), "" + (calendar.getFirstDayOfWeek() - 1), "" + calendar.getMinimalDaysInFirstWeek()));
        }
        write("pykitchen/values/locales.json", locales);

        Map<String, String> zones = new TreeMap<>();
        for (String id : TimeZone.getAvailableIDs()) {
            TimeZone zone = TimeZone.getTimeZone(id);
            List<String> names = new ArrayList<>();
            for (int style : new int[] {TimeZone.SHORT, TimeZone.LONG})
                for (boolean summer : new boolean[] {false, true}) names.add(zone.getDisplayName(summer, style, Locale.US));
            if (!names.get(0).matches("GMT[+-].*")) zones.merge(String.join("|", names), id, (a, b) -> a + " " + b);
        }
        write("pykitchen/zone_names.json", zones);
    }

    static String list(String[] names) {
        return String.join("|", Arrays.stream(names).filter(name -> !name.isEmpty()).toList());
    }

    static void write(String path, Map<String, String> table) throws Exception {
        StringJoiner json = new StringJoiner(",\n", "{\n", "\n}\n");
        table.forEach((key, value) -> json.add("\"" + key + "\": \"" + value.replace("\"", "\\\"") + "\""));
        Files.writeString(Path.of(path), json.toString());
    }
}
