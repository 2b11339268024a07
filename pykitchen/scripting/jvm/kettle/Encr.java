package kettle;

public class Encr {
    public static final String PASSWORD_ENCRYPTED_PREFIX = "Encrypted ";

    public static String encryptPassword(String password) {
        return Wire.ofThread().ask("encrypt", Const.NVL(password, ""))[0].substring(PASSWORD_ENCRYPTED_PREFIX.length());
    }

    public static String encryptPasswordIfNotUsingVariables(String password) {
        boolean hasVariable = password != null && password.matches("(?s).*(\\$\\{.*\\}|%%.*%%).*");
        return hasVariable ? password : PASSWORD_ENCRYPTED_PREFIX + encryptPassword(password);
    }

    public static String decryptPassword(String hidden) {
        return decryptPasswordOptionallyEncrypted(PASSWORD_ENCRYPTED_PREFIX + Const.NVL(hidden, ""));
    }

    public static String decryptPasswordOptionallyEncrypted(String text) {
        return text == null ? null : Wire.ofThread().ask("decrypt", text)[0];
    }
}
