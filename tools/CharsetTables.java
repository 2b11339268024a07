import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.HexFormat;
import java.util.List;

/** Prints Java's charsets for charset_tables.py: all names, and the tables of the single-byte ones and those named. */
public class CharsetTables {
    static final StringBuilder OUT = new StringBuilder();

    public static void main(String[] named) {
        for (Charset charset : Charset.availableCharsets().values()) {
            boolean single = charset.canEncode() && charset.newEncoder().maxBytesPerChar() == 1;
            OUT.append("charset " + charset.name() + " " + String.join(" ", charset.aliases()) + "\n");
            if (single || List.of(named).contains(charset.name())) {
                printReading(charset.newDecoder(), single);
                printWriting(charset);
            }
        }
        System.out.print(OUT);
    }

    static void printReading(CharsetDecoder decoder, boolean single) {
        for (int first = 0; first < 256; first++) {
            if (!printRead(decoder, (byte) first) && !single) {
                for (int second = 0; second < 256; second++) {
                    printRead(decoder, (byte) first, (byte) second);
                }
            }
        }
    }

    static boolean printRead(CharsetDecoder decoder, byte... bytes) {
        CharBuffer text = CharBuffer.allocate(4);
        boolean fits = !decoder.reset().decode(ByteBuffer.wrap(bytes), text, true).isError();
        if (fits) {
            print("read", bytes, text.flip().toString().codePointAt(0));
        }
        return fits;
    }

    static void printWriting(Charset charset) {
        CharsetEncoder encoder = charset.newEncoder();
        for (char character = 0; character < 0xFFFF; character++) {
            if (encoder.canEncode(character)) {
                print("written", String.valueOf(character).getBytes(charset), character);
            }
        }
    }

    static void print(String kind, byte[] bytes, int code) {
        OUT.append(kind + " " + HexFormat.of().formatHex(bytes) + " " + code + "\n");
    }
}
